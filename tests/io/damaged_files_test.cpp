// These seeded property tests damage a file, which must then be refused with a message or give a sound image.
#include <regex>

#include "core/error.h"
#include "fuzz/parsers.h"
#include "io/images/image_file.h"
#include "io/images/read_image.h"
#include "io/scene_hash.h"
#include "support.h"

namespace lightproof::internal {
namespace {

std::string damaged(std::string bytes, std::mt19937& random) {
  static const std::vector<std::string> numbers{"0",   "-1",  "1e-30", "1e14",       "1e39",
                                                "nan", "inf", "0.5",   "4294967297", ""};
  const size_t place = random() % bytes.size();
  switch (random() % 6) {
    case 0:
      return bytes.substr(0, place);
    case 1:
      return bytes.erase(place, 1 + random() % 40);
    case 2:
      bytes[place] = static_cast<char>(random());
      return bytes;
    default:
      const size_t start = std::min(bytes.find_first_of("0123456789", place), bytes.size() - 1);
      return bytes.replace(start, bytes.find_first_not_of("0123456789.", start) - start,
                           numbers[random() % numbers.size()]);
  }
}

void expect_sound_image(Scene scene) {
  scene.size = {8, 8};
  for (const Render& render : {direct(cpu(), scene, {1}), paths(cpu(), scene, {{1}})}) {
    for (const auto& [name, values] : render.image.channels()) EXPECT_TRUE(std::isfinite(mean_of(values))) << name;
    EXPECT_GE(std::ranges::min(render.image.channel("G")), 0);
  }
}

// Both outcomes must be common, or the damage would be testing nothing.
void expect_refused_or_sound(const Path& sample, const std::function<void(const Path&)>& read,
                             int least_accepted = 10) {
  constexpr int kTrials = 150;
  const TemporaryFolder folder;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  const std::string good = read_file(sample);
  int accepted = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    SCOPED_TRACE(sample.string() + ", trial " + std::to_string(trial));
    const Path file = folder.write("damaged" + sample.extension().string(), damaged(good, random));
    try {
      read(file);
      ++accepted;
    } catch (const InputError& error) {
      EXPECT_NE(std::string(error.what()).find("damaged"), std::string::npos) << error.what();
    }
  }
  EXPECT_GE(accepted, least_accepted) << sample;
  EXPECT_LE(accepted, kTrials - 10) << sample;
}

TEST(DamagedFiles, OfOurOwnParsersAreRefusedByNameOrRenderSoundly) {
  for (const auto& [name, parser] : parsers()) {
    expect_refused_or_sound(parser.sample, [&](const Path& file) {
      if (const std::optional<Scene> scene = parser.read(file)) expect_sound_image(*scene);
    });
  }
}

TEST(DamagedFiles, OfModelsAreRefusedByNameOrRenderSoundly) {
  const TemporaryFolder folder;
  const Path ply =
      folder.write("a.ply",
                   "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
                   "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
                   "0 0 0\n1 0 0\n1 1 0\n0 1 0\n3 0 1 2\n3 0 2 3\n");
  for (const Path& sample : {Path("scenes/effects/cube.obj"), ply, Path("tests/io/z-up-m.fbx")})
    expect_refused_or_sound(sample, [](const Path& file) { expect_sound_image(load_scene(file)); });
}

TEST(DamagedFiles, ThatAreCutShortNeverGiveAnImage) {
  const TemporaryFolder folder;
  const Image image = direct(cpu(), load_scene("tests/io/samples/scene.json", Int2{48, 48}), {2}).image;
  write_exr(folder / "whole.exr", image);
  for (const std::string extension : {"png", "jpg", "hdr", "tga"})
    folder.write("whole." + extension, encode_display_image(image, extension));
  for (const std::string extension : {"exr", "png", "jpg", "hdr", "tga"}) {
    const std::string whole = read_file(folder / ("whole." + extension));
    EXPECT_EQ(read_image(folder / ("whole." + extension)).size(), image.size());
    for (size_t tenths = 0; tenths < 10; ++tenths) {
      const Path cut = folder.write("cut." + extension, whole.substr(0, whole.size() * tenths / 10));
      EXPECT_NE(input_error([&] { read_image(cut); }).find(cut.string()), std::string::npos) << extension << tenths;
    }
  }
}

TEST(OrdinaryFiles, GiveTheSameSceneHoweverTheyWereSaved) {
  const TemporaryFolder folder;
  for (const auto& [name, parser] : parsers()) {
    const std::string clean = read_file(parser.sample);
    const std::string windows = std::regex_replace(clean, std::regex("\n"), "\r\n");
    std::string extension = parser.sample.extension();
    std::ranges::transform(extension, extension.begin(), [](char c) { return std::toupper(c); });
    const std::optional<Scene> expected = parser.read(folder.write("clean" + extension, clean));
    for (const std::string& saved : {"\xef\xbb\xbf" + clean, windows, clean.substr(0, clean.size() - 1)}) {
      const std::optional<Scene> scene = parser.read(folder.write("сцена 1" + extension, saved));
      if (scene && expected) {
        EXPECT_EQ(SceneHash(*scene).at(0), SceneHash(*expected).at(0)) << name;
      }
    }
  }
}

}  // namespace
}  // namespace lightproof::internal
