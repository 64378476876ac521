// These tests of fog and translucency compare the reference with closed forms, and the methods with the reference.
#include "rigs.h"

namespace lightproof::internal {
namespace {

LP_ON_EACH_DEVICE(Volumes);

// The camera's rays run along -z from the plane z = 0, with pixel i at x = i + 0.5 - 4.
Scene in_fog(const std::string& fog, const std::string& lights, const std::string& rest = "") {
  return parse_scene(
      "test.json",
      R"({"size": [8, 1], "camera": {"position": [0, 0, 0], "direction": [0, 0, -1], "orthographic_height": 1},
    "fog": )" +
          fog + R"(, "lights": [)" + lights + "]" + rest + "}");
}

void expect_pixels(const Image& image, double relative, const std::function<double(double x)>& expected) {
  for (size_t i = 0; i < 8; ++i) {
    const double truth = expected(static_cast<double>(i) - 3.5);
    EXPECT_NEAR(image.channel("G")[i], truth, relative * truth) << i;
  }
}

double henyey_greenstein(double g, double cosine) {
  return (1 - g * g) / (4 * kPiD * std::pow(1 + g * g - 2 * g * cosine, 1.5));
}

TEST_P(Volumes, ReferenceMatchesClosedForms) {
  // The fog is so thin that nothing is dimmed, which leaves the integral of 1 / (h^2 + t^2).
  const std::string bulb = R"({"type": "point", "position": [0, 0, -3], "intensity": 1e6})";
  expect_pixels(direct(device(), in_fog(R"({"density": 1e-6, "distance": 10})", bulb), {256}).image, 2e-3,
                [](double x) { return (std::atan(7 / abs(x)) + std::atan(3 / abs(x))) / (4 * kPiD * abs(x)); });

  // A sun is the same everywhere. A wall that it grazes ends the ray at 4 m, and glows.
  const Scene sunlit =
      in_fog(R"({"density": 0.3, "albedo": [0.8, 0.8, 0.8], "anisotropy": 0.5})",
             R"({"type": "directional", "direction": [0, -0.8, 0.6], "intensity": 5, "cast_shadows": false})",
             R"(, "materials": {"m": {"emission": [1, 1, 1], "specular": 0}},
                              "objects": [{"shape": "plane", "material": "m", "position": [0, 0, -4], "rotation": [90, 0, 0], "scale": 20}])");
  expect_pixels(direct(device(), sunlit, {1024}).image, 2e-3,
                [](double) { return 5 * 0.8 * henyey_greenstein(0.5, 0.6) * (1 - std::exp(-1.2)) + std::exp(-1.2); });
}

TEST_P(Volumes, ReferenceMatchesQuadratureInThickFogWithAShadow) {
  // The sheet hides the light from the far half of each ray.
  const Scene scene = in_fog(R"({"density": 0.4, "anisotropy": -0.3, "distance": 6})",
                             R"({"type": "point", "position": [0, 2, -3], "intensity": 10})",
                             R"(, "objects": [{"shape": "plane", "position": [0, 1, -13], "scale": 20}])");
  expect_pixels(direct(device(), scene, {8192}).image, 2e-3, [](double x) {
    double sum = 0;
    for (int step = 0; step < 3000; ++step) {
      const double t = (step + 0.5) * 1e-3;
      const double d = length(Double3(x, 2, 3 - t));
      sum += 0.4 * std::exp(-0.4 * (t + d)) * henyey_greenstein(-0.3, (3 - t) / d) * 10 / (d * d) * 1e-3;
    }
    return sum;
  });
}

TEST_P(Volumes, FogDimsOnlyWhatIsWithinIt) {
  // The fog is black and ends halfway from the camera to a wall, so it covers a third of the way from the light.
  const Scene scene = in_fog(R"({"density": 0.3, "albedo": [0, 0, 0], "distance": 2})",
                             R"({"type": "point", "position": [0, 0, -1], "intensity": 10})",
                             R"(, "materials": {"m": {"specular": 0}},
    "objects": [{"shape": "plane", "material": "m", "position": [0, 0, -4], "rotation": [90, 0, 0], "scale": 20}])");
  const auto expected = [](double x) {
    const double d = std::hypot(x, 3);
    return 0.5 / kPiD * 10 * 3 / (d * d * d) * std::exp(-0.3 * (2 + d / 3));
  };
  expect_pixels(direct(device(), scene, {2}).image, 1e-4, expected);
  expect_pixels(MethodRig{"clustered", "unbiased"}.run(device(), scene).image, 1e-4, expected);
}

TEST_P(Volumes, LayersBlendFromFrontToBack) {
  const auto sheet = [](const char* material, const char* z) {
    return std::string(R"({"shape": "plane", "rotation": [90, 0, 0], "scale": 20, "material": ")") + material +
           R"(", "position": [0, 0, )" + z + "]}";
  };
  const Scene scene = in_fog(
      R"({"density": 0})", R"({"type": "directional", "direction": [0, 0, -1], "intensity": 3.14159265})",
      R"(, "translucency": true, "materials": {"a": {"base_color": [0.8, 0.8, 0.8], "specular": 0, "opacity": 0.25, "emission": [2, 2, 2]},
                             "b": {"base_color": [0.2, 0.2, 0.2], "specular": 0, "opacity": 0.6}, "wall": {"specular": 0}}, "objects": [)" +
          sheet("b", "-2") + "," + sheet("a", "-1") + "," + sheet("wall", "-3") + "]");
  const auto blended = [](double lit) {
    return [=](double) { return 0.25 * (2 + 0.8 * lit) + 0.75 * (0.6 * 0.2 * lit + 0.4 * 0.5); };
  };
  expect_pixels(direct(device(), scene, {2}).image, 1e-4, blended(1));
  expect_pixels(MethodRig{"clustered"}.run(device(), scene).image, 1e-4, blended(1));
  // Two bands of spherical harmonics give three quarters of a light that is straight ahead.
  expect_pixels(MethodRig{"megalights"}.run(device(), scene).image, 1e-3, blended(0.75));
}

TEST_P(Volumes, NeutralSettingsConvergeToTheReference) {
  const Scene scene = load_scene("scenes/methods/fog.json", Int2{48, 27});
  const Image truth = direct(device(), scene, {128}).image;
  for (const char* method : {"megalights", "clustered", "restir"}) {
    SCOPED_TRACE(method);
    expect_unbiased(errors_of(MethodRig{method, "unbiased", {}, {2, 128}}.run(device(), scene), truth), 0.02);
  }
}

TEST_P(Volumes, FroxelsHoldSmoothFog) {
  Scene scene = in_fog(
      R"({"density": 0.1, "anisotropy": 0.4, "distance": 8})",
      R"({"type": "point", "position": [-2, 6, -6], "intensity": 10, "array": {"count": 5, "step": [1, 0, 1]}})");
  scene.size = {64, 64};
  const Image truth = direct(device(), scene, {16}).image;
  const MethodRig rig{"megalights", "unbiased", {"Volume.Froxels=1"}, {12, 4}};
  for (const char* setting : {"Volume=1", "Volume=0", "Volume.DownsampleMode=0"})
    EXPECT_LT(errors_of(rig.with({setting}).run(device(), scene), truth).relative_error, 0.02) << setting;
  EXPECT_EQ(mean_luminance(rig.with({"Volume.MinSampleWeight=1"}).run(device(), scene).image), 0);
}

}  // namespace
}  // namespace lightproof::internal
