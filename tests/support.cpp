#include "support.h"

#include <fmt/format.h>

#include <boost/math/distributions/chi_squared.hpp>

#include "core/error.h"
#include "core/parallel.h"
#include "core/warp.h"
#include "io/images/image_file.h"

namespace lightproof::internal {

const Device& cpu() {
  static const Device device(DeviceChoice::kCpu);
  return device;
}

const Device* gpu() {
  static const Device device(DeviceChoice::kAuto);
  return device.is_cuda() ? &device : nullptr;
}

Path data_folder() {
  const char* folder = std::getenv("LIGHTPROOF_DATA");
  return folder == nullptr ? Path() : Path(folder);
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "lightproof-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("no temporary folder");
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path TemporaryFolder::write(const std::string& name, std::string_view contents) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  write_file(path_ / name, contents);
  return path_ / name;
}

Path TemporaryFolder::write_texture(const std::string& name, Int2 size, const std::vector<Rgb>& texels) const {
  Image image(size);
  for (size_t i = 0; i < texels.size(); ++i) image.add_layer(layer::kBeauty).set(i, texels[i]);
  write_exr(path_ / name, image);
  return path_ / name;
}

std::string input_error(const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string text(double number) { return fmt::to_string(number); }
std::string text(const Double3& vector) { return fmt::format("[{}, {}, {}]", vector.x, vector.y, vector.z); }

Scene FloorRig::scene() const {
  const auto then = [](const std::string& more) { return more.empty() ? more : ", " + more; };
  return parse_scene("rig.json",
                     fmt::format(R"({{"size": [{0}, {0}], "ev100": 0,
      "camera": {{"position": [0, 0.001, 0], "direction": [0, -1, 0], "orthographic_height": {1}}},
      "materials": {{"floor": {2}, "black": {{"base_color": [0, 0, 0], "specular": 0}}{3}}},
      "objects": [{{"shape": "plane", "material": "floor", "scale": 100}}{4}], "lights": [{5}]{6}}})",
                                 pixels, width_m, floor, then(materials), then(objects), lights, then(extra)));
}

Double3 FloorRig::point(size_t pixel) const {
  const auto across = [&](size_t i) { return ((static_cast<double>(i) + 0.5) / pixels - 0.5) * width_m; };
  return {across(pixel % pixels), 0, across(pixel / pixels)};
}

Scene closed_room(const std::string& material, const std::string& lights) {
  std::string walls;
  for (const auto& [position, rotation] : {std::pair<Double3, Double3>{{0, -1, 0}, {0, 0, 0}},
                                           {{0, 1, 0}, {180, 0, 0}},
                                           {{0, 0, -1}, {90, 0, 0}},
                                           {{0, 0, 1}, {-90, 0, 0}},
                                           {{1, 0, 0}, {0, 0, 90}},
                                           {{-1, 0, 0}, {0, 0, -90}}}) {
    walls += std::string(walls.empty() ? "" : ",") +
             R"({"shape": "plane", "material": "wall", "scale": 2, "position": )" + text(position) +
             R"(, "rotation": )" + text(rotation) + "}";
  }
  return parse_scene("room.json",
                     R"({"size": [32, 32], "camera": {"position": [0.1, 0.2, 0.3], "look_at": [1, -1, -1], "fov_y": 90},
    "materials": {"wall": )" +
                         material + R"(}, "objects": [)" + walls + R"(], "lights": [)" + lights + "]}");
}

Render direct(const Device& device, const Scene& scene, const Budget& budget, uint64_t seed) {
  const DeviceScene on_device(device, scene);
  return render_direct(on_device, opaque_pass_accelerator(on_device), {budget, seed});
}

Render paths(const Device& device, const Scene& scene, const RenderSettings& settings) {
  return render_paths(DeviceScene(device, scene), settings);
}

void expect_floor_lit(const FloorRig& rig, const Image& image, double relative,
                      const std::function<double(const Double3&)>& irradiance) {
  std::vector<double> expected(image.pixel_count());
  parallel_for(expected.size(), [&](size_t i) { expected[i] = irradiance(rig.point(i)) * FloorRig::kAlbedo / kPiD; });
  const double total = parallel_sum(expected.size(), [&](size_t i) { return expected[i]; });
  // Where a sliver of a source shows, all of a pixel's samples may miss it, and then claim no error at all.
  const double unseen = image.has_channel("samples.Y") ? 2e-3 * total / static_cast<double>(expected.size()) : 0;
  double measured_total = 0;
  double variance_total = 0;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double variance = image.channel("variance.G")[i];
    EXPECT_NEAR(image.channel("G")[i], expected[i], relative * expected[i] + 6 * sqrt(variance) + unseen)
        << "at " << text(rig.point(i));
    measured_total += image.channel("G")[i];
    variance_total += variance;
  }
  ASSERT_GT(total, 0);
  EXPECT_NEAR(measured_total, total, relative * total + 4 * sqrt(variance_total));
  EXPECT_LT(sqrt(variance_total), 5e-4 * total);
}

double largest_z_score(const Image& a, const Image& b) {
  constexpr int kAcross = 4;
  std::array<double, kAcross * kAcross + 1> differences{};
  std::array<double, kAcross * kAcross + 1> variances{};
  const Int2 size = a.size();
  for (int i = 0; i < size.x * size.y; ++i) {
    for (const int tile :
         {i / size.x * kAcross / size.y * kAcross + i % size.x * kAcross / size.x, kAcross * kAcross}) {
      differences[tile] += luminance(a.beauty()[i]) - luminance(b.beauty()[i]);
      variances[tile] += a.channel(layer::kLuminanceVariance)[i] + b.channel(layer::kLuminanceVariance)[i] +
                         square(1e-5 * luminance(a.beauty()[i]));
    }
  }
  double largest = 0;
  for (size_t tile = 0; tile < differences.size(); ++tile) {
    if (!std::isfinite(differences[tile] + variances[tile])) return HUGE_VAL;
    if (differences[tile] != 0) largest = max(largest, abs(differences[tile]) / sqrt(variances[tile]));
  }
  return largest;
}

Float3 Uniform::direction() { return sample_cone(pair(), 2.0f); }

testing::AssertionResult passes_chi_square(const std::vector<double>& observed, const std::vector<double>& expected) {
  double statistic = 0;
  int cells = 0;
  double pooled_observed = 0;
  double pooled_expected = 0;
  for (size_t i = 0; i < observed.size(); ++i) {
    if (expected[i] >= 10) {
      statistic += square(observed[i] - expected[i]) / expected[i];
      ++cells;
    } else {
      pooled_observed += observed[i];
      pooled_expected += expected[i];
    }
  }
  statistic += square(pooled_observed - pooled_expected) / max(pooled_expected, 10.0);
  if (cells < 2) return testing::AssertionFailure() << "too few cells to test";
  const double limit = boost::math::quantile(boost::math::chi_squared(cells), 1 - 1e-4);
  return (statistic < limit ? testing::AssertionSuccess() : testing::AssertionFailure())
         << "chi-square " << statistic << " over " << cells << " cells, against a limit of " << limit;
}

testing::AssertionResult directions_follow(const std::function<Float3()>& draw,
                                           const std::function<double(const Float3&)>& pdf) {
  constexpr int kDraws = 100'000;
  constexpr size_t kRows = 16;
  constexpr size_t kColumns = 32;
  constexpr int kPointsPerCell = 2584;
  std::vector<double> observed(kRows * kColumns + 1);
  for (int i = 0; i < kDraws; ++i) {
    const Float3 d = draw();
    const size_t row = std::min(static_cast<size_t>(saturate(0.5f - 0.5f * d.z) * kRows), kRows - 1);
    const size_t column = std::min(static_cast<size_t>(fraction(atan2(d.y, d.x) / (2 * kPi)) * kColumns), kColumns - 1);
    observed[length_squared(d) == 0 ? kRows * kColumns : row * kColumns + column] += 1;
  }
  std::vector<double> expected(observed.size());
  parallel_for(kRows * kColumns, [&](size_t cell) {
    const size_t row = cell / kColumns;
    for (int k = 0; k < kPointsPerCell; ++k) {
      const double down = (static_cast<double>(row) + (k + 0.5) / kPointsPerCell) / kRows;
      const double round =
          (static_cast<double>(cell % kColumns) + (k * 1597 % kPointsPerCell + 0.5) / kPointsPerCell) / kColumns;
      expected[cell] += pdf(sample_cone(Float2{static_cast<float>(down), static_cast<float>(round)}, 2.0f));
    }
    expected[cell] *= kDraws * 4 * kPiD / (kRows * kColumns * kPointsPerCell);
  });
  expected.back() = kDraws - parallel_sum(kRows * kColumns, [&](size_t cell) { return expected[cell]; });
  // The quadrature is good to about a thousandth, which matters only to a remainder near zero.
  if (observed.back() == 0 && abs(expected.back()) < 2e-3 * kDraws) expected.back() = 0;
  if (expected.back() < -2e-3 * kDraws) return testing::AssertionFailure() << "the density integrates to more than 1";
  return passes_chi_square(observed, expected);
}

}  // namespace lightproof::internal
