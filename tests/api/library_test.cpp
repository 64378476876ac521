// These tests use the public headers alone, as another program would.
#include <gmock/gmock.h>

#include "lightproof/lightproof.h"
#include "support.h"

namespace lightproof {
namespace {

using internal::input_error;
using internal::TemporaryFolder;
using testing::HasSubstr;
using testing::Not;

// A point of 4 pi candelas is 2 m above a floor of albedo 0.5, which then has a radiance of 0.5 right below it.
Scene lit_floor() {
  const Mesh floor{.positions_m = {{-9, 0, -9}, {-9, 0, 9}, {9, 0, 9}, {9, 0, -9}},
                   .triangles = {{0, 1, 2}, {0, 2, 3}}};
  return Scene::build(R"({"size": [9, 9], "ev100": 0,
      "camera": {"position": [0, 1, 0], "direction": [0, -1, 0], "orthographic_height": 2},
      "materials": {"matte": {"specular": 0}}, "objects": [{"shape": "floor", "material": "matte"}],
      "lights": [{"type": "point", "position": [0, 2, 0], "intensity": 12.566371}]})",
                      {{"floor", floor}});
}

TEST(Library, BuildsRendersAndComparesInMemoryWithoutPrinting) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const Image truth = render(lit_floor(), {.lighting = Lighting::kDirect}).image;
  std::vector<float> capture = truth.rgb();
  for (float& value : capture) value *= 0.9f;
  const Findings findings = compare(truth, {Image(truth.size(), capture)}, {.fail_if = {"abs_energy_bias>0.05"}});
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_NEAR(truth.channel("G")[40], 0.5, 1e-5);
  EXPECT_NEAR(findings.report["energy_bias"]["value"].number(), -0.1, 1e-6);
  EXPECT_FALSE(findings.passes());
  EXPECT_THROW(compare(truth, {Image(truth.size(), capture)}, {.fail_if = {"typical_noise>1"}}).passes(), InputError);
}

TEST(Library, ASimulatorsFramesAreThoseOfASequence) {
  const TemporaryFolder folder;
  const Scene scene = Scene::load("scenes/methods/moving-lights.json", {.size = Size{32, 18}});
  simulate(scene, {.realtime = {.frames = 3}, .output = folder / "game.#.exr"});
  Simulator simulator(scene, {.frames = 3});
  for (const char* name : {"game.0.exr", "game.1.exr", "game.2.exr"}) {
    const Image frame = simulator.next_frame();
    EXPECT_EQ(frame.rgb(), Image::read(folder / name).rgb());
    EXPECT_EQ(frame.header().at("at"), Image::read(folder / name).header().at("at"));
  }
  EXPECT_EQ(simulator.next_frame().header().at("frames"), "4");
  simulator.restart();
  EXPECT_NE(simulator.next_frame().rgb(), Image::read(folder / "game.0.exr").rgb());
  EXPECT_GT(simulator.costs().rays_per_pixel, 0);
}

TEST(Library, CancelledWorkStopsAndARenderResumesToTheSameBits) {
  const TemporaryFolder folder;
  const Scene scene = Scene::load("scenes/cornell-box.json", {.size = Size{32, 32}});
  RenderOptions options{.samples_per_pixel = 64, .output = folder / "paths.exr"};
  EXPECT_TRUE(render(scene, options, {.should_cancel = [] { return true; }}).was_stopped);
  options.resume = true;
  EXPECT_EQ(render(scene, options).image.rgb(), render(scene, {.samples_per_pixel = 64}).image.rgb());

  bool has_begun_runs = false;
  const Context context{
      .on_progress = [&](std::string_view task,
                         double) { has_begun_runs |= task == "Real-time runs" || task == "Sweeping"; },
      .should_cancel = [&] { return has_begun_runs; }};
  EXPECT_THROW(study(lit_floor(), {.folder = folder / "out"}, context), Cancelled);
  EXPECT_NO_THROW(study(lit_floor(), {.runs = 2, .folder = folder / "out"}));
  has_begun_runs = false;
  EXPECT_THROW(sweep(lit_floor(), {}, context), Cancelled);
}

TEST(Library, SweepsAndMergesWithoutAFolder) {
  const Findings best = sweep(lit_floor(), {.vary = {"DownsampleMode=0,2"}, .budget = {"rays<0.5"}});
  EXPECT_EQ(best.report["points"].size(), 2);
  EXPECT_TRUE(best.page.empty());

  const TemporaryFolder folder;
  const std::vector<Path> shards{folder / "0.exr", folder / "1.exr"};
  for (const int i : {0, 1}) render(lit_floor(), {.samples_per_pixel = 4, .output = shards[i], .shard = {i, 2}});
  EXPECT_EQ(merge(shards).image.rgb(), render(lit_floor(), {.samples_per_pixel = 4}).image.rgb());
}

TEST(Library, MessagesGoToTheCallback) {
  std::vector<std::string> warnings;
  const auto keep = [&](const Message& message) {
    if (message.kind == Message::Kind::kWarning) warnings.push_back(message.text);
  };
  simulate(lit_floor(), {.realtime = {.settings = {"ReSTIR.History=1"}, .frames = 1}}, {.on_message = keep});
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("has no effect")));
}

TEST(Library, ErrorsNameTheCauseAndNoFlag) {
  const Scene scene = lit_floor();
  const std::vector<std::pair<std::function<void()>, std::string>> mistakes{
      {[&] { render(scene, {.samples_per_pixel = 0}); }, "samples per pixel"},
      {[&] { render(scene, {.target_error = NAN}); }, "target error"},
      {[&] { render(scene, {.shard = {2, 2}}); }, "shard"},
      {[&] { simulate(scene, {.realtime = {.method = "restr"}}); }, "restir"},
      {[&] { simulate(scene, {.runs = -1}); }, "runs"},
      {[&] { study(scene, {.fail_if = {"flop>1"}}); }, "flip"},
      {[&] { study(scene, {.regions = {{"wall", {5, 5}, {9, 9}}}}); }, "outside"},
      {[&] { sweep(scene, {.minimise = "ms"}); }, "no error"},
      {[&] { probe(scene, {-1, 0}); }, "outside"},
      {[&] { probe(scene, {}, {.method = "probes"}); }, "indirect"},
      {[&] { compare(Image(), {}); }, "no test"},
      {[&] { merge({}); }, "no shards"},
      {[&] { Image({2, 2}, std::vector<float>(11)); }, "12 values"},
      {[&] { Scene::build("{}", {{"bad", {.positions_m = {{}}, .triangles = {{0, 0, 1}}}}}); }, "past its last"},
      {[&] { Value::parse(R"({"flip": null})")["flip"].number(); }, "not a number"}};
  for (const auto& [mistake, words] : mistakes) {
    EXPECT_THAT(input_error(mistake), testing::AllOf(HasSubstr(words), Not(HasSubstr("--")), testing::Ne("no error")));
  }
}

}  // namespace
}  // namespace lightproof
