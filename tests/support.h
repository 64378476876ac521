// The tests share these helpers, and run from the repository's root.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "io/scene_json/scene_file.h"
#include "reference/render.h"

namespace lightproof::internal {

inline constexpr double kPiD = std::numbers::pi;

const Device& cpu();
// Returns null where there is no GPU.
const Device* gpu();

// Runs each test on the CPU, and again on CUDA or else reports it skipped.
class OnEachDevice : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    if (GetParam() && gpu() == nullptr) GTEST_SKIP() << "no GPU";
  }
  static const Device& device() { return GetParam() ? *gpu() : cpu(); }
};

#define LP_ON_EACH_DEVICE(Suite)                                       \
  using Suite = OnEachDevice; /* NOLINT(bugprone-macro-parentheses) */ \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Bool(), [](const auto& info) { return info.param ? "cuda" : "cpu"; })

// Returns the folder of third-party files, which the repository lacks. It is empty unless LIGHTPROOF_DATA is set.
Path data_folder();

class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  Path operator/(const std::string& name) const { return path_ / name; }
  Path write(const std::string& name, std::string_view contents) const;
  // Writes a linear EXR of these colours, which are in rows.
  Path write_texture(const std::string& name, Int2 size, const std::vector<Rgb>& texels) const;

 private:
  Path path_;
};

// Returns the message of the InputError that `work` throws.
std::string input_error(const std::function<void()>& work);

std::string text(double number);
std::string text(const Double3& vector);

// An orthographic camera sees a floor at y = 0 from just above, so that nothing else in the scene hides it.
struct FloorRig {
  static constexpr double kAlbedo = 0.5;

  std::string lights;
  std::string objects;  // These objects join the floor, and may use the material "black".
  std::string floor = R"({"base_color": [0.5, 0.5, 0.5], "specular": 0})";
  std::string materials;  // These materials join the rig's own.
  std::string extra;      // These keys go at the scene file's top level.
  int pixels = 16;
  double width_m = 4;

  Scene scene() const;
  Double3 point(size_t pixel) const;
};

// Returns a scene with a camera inside a box whose walls all face inwards.
Scene closed_room(const std::string& material, const std::string& lights = "");

Render direct(const Device& device, const Scene& scene, const Budget& budget = {}, uint64_t seed = 0);
Render paths(const Device& device, const Scene& scene, const RenderSettings& settings);

// Holds each pixel's green to the matte floor's radiance under `irradiance(point)`: within `relative`, plus six of
// the image's own standard errors. The total must be as close, and known to 0.05%.
void expect_floor_lit(const FloorRig& rig, const Image& image, double relative,
                      const std::function<double(const Double3&)>& irradiance);

// Returns the largest z score between two images' luminance, over the whole and over each of 4x4 tiles.
double largest_z_score(const Image& a, const Image& b);

class Uniform {
 public:
  explicit Uniform(unsigned seed = 1) : engine_(seed) {}
  float operator()() { return to_unit(static_cast<uint32_t>(engine_())); }
  Float2 pair() { return {(*this)(), (*this)()}; }
  Float3 direction();
  double normal() { return normal_(engine_); }

 private:
  std::mt19937 engine_;
  std::normal_distribution<double> normal_;
};

// Runs Pearson's test, at a level of one in ten thousand. Cells that expect few counts are merged.
testing::AssertionResult passes_chi_square(const std::vector<double>& observed, const std::vector<double>& expected);

// Runs the same test on directions. `draw` may give the zero vector, for the mass that `pdf` lacks.
testing::AssertionResult directions_follow(const std::function<Float3()>& draw,
                                           const std::function<double(const Float3&)>& pdf);

}  // namespace lightproof::internal
