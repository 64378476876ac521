#include "analysis/estimate.h"
#include "io/images/image_file.h"
#include "io/images/read_image.h"
#include "support.h"

namespace lightproof::internal {
namespace {

LP_ON_EACH_DEVICE(Paths);

RenderSettings with_samples(int count, int bounces = kUnlimitedBounces, uint64_t seed = 0) {
  return {{.samples_per_pixel = count}, seed, bounces, PixelFilter::kCenter};
}

// The mean must be right, and known to a tenth of a percent.
void expect_mean(const Image& image, double expected, double model_error = 1e-5) {
  double variance = 0;
  for (const float value : image.channel(layer::kLuminanceVariance)) variance += value;
  const double error = sqrt(variance) / static_cast<double>(image.pixel_count());
  EXPECT_NEAR(mean_luminance(image), expected, 4 * error + model_error * expected);
  EXPECT_LT(error, 1e-3 * expected);
}

TEST_P(Paths, ClosedFurnaceSumsTheGeometricSeries) {
  const Scene scene = closed_room(R"({"base_color": [0.7, 0.7, 0.7], "specular": 0, "emission": [1, 1, 1]})");
  expect_mean(paths(device(), scene, with_samples(256)).image, 1 / (1 - 0.7));
  expect_mean(paths(device(), scene, with_samples(64, 0)).image, 1 + 0.7);
  expect_mean(paths(device(), scene, with_samples(64, 2)).image, 1 + 0.7 + 0.49 + 0.343);
}

TEST_P(Paths, LosslessObjectsVanishUnderAConstantSky) {
  for (const std::string material :
       {R"({"base_color": [1, 1, 1], "specular": 0})", R"({"base_color": [1, 1, 1], "specular": 0, "subsurface": 0.5})",
        R"({"base_color": [1, 1, 1], "specular": 0, "opacity": 0.4})",
        R"({"base_color": [1, 1, 1], "metallic": 1, "roughness": 0})", R"({"transmission": 1, "roughness": 0})",
        R"({"transmission": 1, "roughness": 0, "thin": true})"}) {
    SCOPED_TRACE(material);
    const Scene scene = parse_scene("sky.json", R"({"size": [32, 32], "sky": {"intensity": 2},
      "camera": {"position": [1, 2, 3], "look_at": [0, 0, 0], "fov_y": 22}, "materials": {"m": )" +
                                                    material + R"(},
      "objects": [{"shape": "box", "material": "m", "scale": [0.6, 1, 1], "position": [-0.4, 0, 0], "array": {"count": 2, "step": [0.8, 0, 0]}}]})");
    // The sharpest lobe still loses a little to masking.
    expect_mean(paths(device(), scene, with_samples(512)).image, 2, 2e-4);
  }
}

TEST_P(Paths, IntegratingSphereSpreadsLightEvenly) {
  // All that a sphere's wall reflects lands evenly: E = flux / area x albedo / (1 - albedo), wherever the lights are.
  // The mesh has 0.2% less area than a sphere, which its shading normals partly make up for.
  const Scene scene = parse_scene(
      "sphere.json", R"({"size": [32, 32], "camera": {"position": [0, 0, 0], "look_at": [1, 0.2, 0], "fov_y": 100},
    "materials": {"m": {"base_color": [0.6, 0.6, 0.6], "specular": 0}}, "objects": [{"shape": "sphere", "material": "m", "scale": 4}],
    "lights": [{"type": "point", "position": [-0.5, 0, -0.5], "intensity": 5, "unit": "lm", "array": {"count": [3, 1, 3], "step": [0.5, 0, 0.5]}},
               {"type": "rect", "position": [0, 0.8, 0], "direction": [1, 1, 0], "width": 0.4, "height": 0.2, "intensity": 30, "unit": "lm"},
               {"type": "tube", "position": [0, -0.7, 0], "axis": [1, 0, 1], "length": 1, "radius": 0.1, "intensity": 25, "unit": "lm"}]})");
  const Image image = paths(device(), scene, with_samples(512)).image;
  const std::span<const float> indirect = image.channel("indirect.G");
  const double expected = 100 / (16 * kPiD) * 0.6 / (1 - 0.6) * 0.6 / kPiD;
  EXPECT_NEAR(mean_of(std::vector<double>(indirect.begin(), indirect.end())), expected, 5e-3 * expected);
}

TEST_P(Paths, EmissiveMeshLightsLikeARectLight) {
  FloorRig mesh{.objects = R"({"shape": "plane", "material": "lamp", "position": [0, 1, 0], "scale": [1.5, -1, 0.6]})",
                .floor = R"({"roughness": 0.3, "clear_coat": 1, "clear_coat_roughness": 0.1})",
                .materials = R"("lamp": {"base_color": [0, 0, 0], "specular": 0, "emission": [9, 9, 9]})"};
  const FloorRig light{
      .lights =
          R"({"type": "rect", "position": [0, 1, 0], "direction": [0, -1, 0], "width": 1.5, "height": 0.6, "intensity": 9, "unit": "nit"})",
      .floor = mesh.floor};
  EXPECT_LT(largest_z_score(paths(device(), mesh.scene(), with_samples(2048)).image,
                            direct(device(), light.scene(), {2048}).image),
            4.5);
  mesh.objects = R"({"shape": "plane", "material": "lamp", "position": [0, 1, 0]})";
  EXPECT_EQ(mean_luminance(paths(device(), mesh.scene(), with_samples(4)).image), 0) << "the back emits nothing";
}

TEST_P(Paths, LampsAndDecalsInThePlaneOfAWallLieOnTopOfIt) {
  const auto render = [](double gap_m) {
    const FloorRig rig{
        .objects = R"({"shape": "plane", "material": "black", "position": [0, 1, 0], "scale": 30},
        {"shape": "plane", "material": "lamp", "rotation": [180, 0, 0], "scale": 2, "position": )" +
                   text({0, 1 - gap_m, 0}) + R"(},
        {"shape": "plane", "material": "decal", "scale": 3, "position": )" +
                   text({0, gap_m, 0}) + "}",
        .materials =
            R"("lamp": {"emission": [9, 9, 9]}, "decal": {"base_color": [0, 0, 0], "specular": 0, "opacity": 0.5})"};
    return paths(device(), rig.scene(), with_samples(512, 0, gap_m > 0 ? 1 : 2)).image;
  };
  EXPECT_LT(largest_z_score(render(0), render(1e-4)), 4.5);
}

TEST_P(Paths, ImageSkyIsWeightedByTheCosine) {
  // Radiance max(y, 0) gives the floor 2 pi / 3.
  const TemporaryFolder folder;
  std::vector<Rgb> texels;
  for (int row = 0; row < 512; ++row)
    texels.insert(texels.end(), 4, Rgb(max(std::cos(kPi * (static_cast<float>(row) + 0.5f) / 512), 0.0f)));
  const FloorRig rig{.extra = R"("sky": {"intensity": 3, "texture": ")" +
                              folder.write_texture("sky.exr", {4, 512}, texels).string() + "\"}"};
  expect_floor_lit(rig, paths(device(), rig.scene(), with_samples(512)).image, 1e-4,
                   [](const Double3&) { return 2 * kPiD; });
}

TEST_P(Paths, LightCrossesPanesAndBlendedSheets) {
  const FloorRig rig{
      .lights = R"({"type": "directional", "direction": [0, -1, 0], "intensity": 10})",
      .objects = R"({"shape": "plane", "material": "pane", "position": [0, 1, 0], "scale": 20},
                                   {"shape": "plane", "material": "media", "position": [0, 2, 0], "scale": 20})",
      .materials =
          R"("pane": {"base_color": [1, 0.5, 1], "transmission": 1, "roughness": 0, "thin": true}, "media": {"opacity": 0.25})"};
  expect_floor_lit(rig, paths(device(), rig.scene(), with_samples(2, 0)).image, 1e-5,
                   [](const Double3&) { return 10 * 0.5 * 0.96 * 0.75; });
}

TEST_P(Paths, LayersAndGroupsAddUpToTheImageAndLightsAddLinearly) {
  const std::string key =
      R"({"type": "sphere", "position": [0, 0.5, 0], "radius": 0.2, "intensity": 2, "group": "key"})";
  const std::string fill =
      R"({"type": "spot", "position": [0.5, 0, 0], "direction": [0, -1, 0], "intensity": 5, "group": "fill"})";
  const std::string wall = R"({"base_color": [0.6, 0.4, 0.2], "roughness": 0.5})";
  const Image both = paths(device(), closed_room(wall, key + "," + fill), with_samples(128)).image;
  for (size_t i = 0; i < both.pixel_count(); ++i) {
    const auto green = [&](const std::string& name) { return both.layer(name)[i].y; };
    EXPECT_NEAR(green("diffuse") + green("specular") + green("emission"), green(""), 1e-5 * green(""));
    EXPECT_NEAR(green("direct") + green("indirect") + green("emission"), green(""), 1e-5 * green(""));
    EXPECT_NEAR(green("light_key") + green("light_fill"), green(""), 1e-5 * green(""));
    EXPECT_NEAR(green("albedo"), 0.4, 1e-6);
  }
  Image sum = paths(device(), closed_room(wall, key), with_samples(128, kUnlimitedBounces, 1)).image;
  sum.accumulate(paths(device(), closed_room(wall, fill), with_samples(128, kUnlimitedBounces, 2)).image);
  EXPECT_LT(largest_z_score(both, sum), 4.5);
}

TEST_P(Paths, FiltersBlurAnEdgeByTheirOwnProfile) {
  // A glowing plate covers x > 0.1, in a view one pixel to the metre.
  const FloorRig rig{.objects = R"({"shape": "plane", "material": "glow", "position": [10.1, 0.0005, 0], "scale": 20})",
                     .materials = R"("glow": {"emission": [1, 1, 1]})",
                     .pixels = 4};
  const auto seen = [&](PixelFilter filter, size_t pixel) {
    return paths(device(), rig.scene(), {{4096}, 0, 0, filter}).image.channel("G")[pixel];
  };
  EXPECT_EQ(seen(PixelFilter::kCenter, 2), 1);
  EXPECT_NEAR(seen(PixelFilter::kBox, 2), 0.9, 2e-3);
  EXPECT_NEAR(seen(PixelFilter::kGaussian, 1), 0.5 * std::erfc(0.6 / 0.5 / std::numbers::sqrt2), 5e-3);
}

TEST_P(Paths, BudgetsAreKept) {
  const Scene scene = load_scene("scenes/cornell-box.json", Int2{32, 32});
  EXPECT_EQ(paths(device(), scene, with_samples(100)).samples_per_pixel, 100);
  EXPECT_FALSE(paths(device(), scene, with_samples(1)).image.has_layer(layer::kVariance));

  const Render met = paths(device(), scene, {.budget = {.target_error = 0.02}});
  EXPECT_FALSE(met.missed_target);
  EXPECT_LE(met.relative_error.value_or(1), 0.02);
  EXPECT_GT(met.relative_error.value_or(0), 0.012);
  EXPECT_TRUE(paths(device(), scene, {.budget = {.samples_per_pixel = 16, .target_error = 0.001}}).missed_target);
  EXPECT_TRUE(paths(device(), scene, {.budget = {.target_error = 1e-5, .time_s = 0.05}}).missed_target);
}

// Returns the shares of pixels, and of whole images, whose stated 95% interval holds the truth.
std::pair<double, double> coverage(int seeds, const std::function<Render(uint64_t)>& render,
                                   const std::function<double(size_t)>& truth) {
  double pixels = 0;
  double totals = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    const Render result = render(seed);
    const Image& image = result.image;
    const double t = Uncertainty{1, result.batch_count - 1.0}.around(0).high;
    double total_error = 0;
    double total_variance = 0;
    for (size_t i = 0; i < image.pixel_count(); ++i) {
      const double error = luminance(image.beauty()[i]) - truth(i);
      const double variance = image.channel(layer::kLuminanceVariance)[i];
      pixels += abs(error) <= t * sqrt(variance) ? 1 / static_cast<double>(image.pixel_count()) : 0;
      total_error += error;
      total_variance += variance;
    }
    totals += abs(total_error) <= 1.96 * sqrt(total_variance) ? 1 : 0;
  }
  testing::Test::RecordProperty("coverage",
                                text(pixels / seeds) + " of pixels, " + text(totals / seeds) + " of totals");
  return {pixels / seeds, totals / seeds};
}

TEST_P(Paths, IntervalsHoldTheTruthWithAdaptiveStopping) {
  Scene scene = closed_room(R"({"base_color": [0.5, 0.5, 0.5], "specular": 0, "emission": [1, 1, 1]})");
  scene.size = {16, 8};
  const auto [pixels, totals] = coverage(
      300, [&](uint64_t seed) { return paths(device(), scene, {{.target_error = 0.012}, seed}); },
      [](size_t) { return 2; });
  EXPECT_NEAR(pixels, 0.95, 0.015);
  EXPECT_NEAR(totals, 0.95, 0.04);
}

TEST_P(Paths, DirectIntervalsHoldTheTruthWithAdaptiveStopping) {
  const FloorRig rig{R"({"type": "sphere", "position": [1.5, 1, 1.5], "radius": 0.9, "intensity": 1})"};
  const Scene scene = rig.scene();
  const auto [pixels, totals] = coverage(
      300, [&](uint64_t seed) { return direct(device(), scene, {.target_error = 0.01}, seed); },
      [&](size_t i) { return FloorRig::kAlbedo / kPiD / std::pow(length(Double3(1.5, 1, 1.5) - rig.point(i)), 3); });
  EXPECT_NEAR(pixels, 0.95, 0.015);
  EXPECT_NEAR(totals, 0.95, 0.04);
}

// reference/README.md says how the stored truths were made.
TEST_P(Paths, MatchStoredTruthsAndWouldNoticeOnePercent) {
  for (const auto& [name, is_direct, samples] : {std::tuple<std::string, bool, int>{"cornell-box", false, 1024},
                                                 {"glossy", false, 2048},
                                                 {"light-zoo", true, 64},
                                                 {"night-street", true, 64}}) {
    SCOPED_TRACE(name);
    const Image truth = read_image("reference/" + name + (is_direct ? "-direct" : "") + ".exr");
    Scene scene = load_scene("scenes/" + name + ".json", truth.size());
    const auto render = [&] {
      return (is_direct ? direct(device(), scene, {samples}) : paths(device(), scene, {{samples}})).image;
    };
    EXPECT_LT(largest_z_score(render(), truth), 4.5);
    for (SceneLight& light : scene.lights) light.light.intensity *= 1.01f;
    for (Material& material : scene.materials) material.emission *= 1.01f;
    EXPECT_GT(largest_z_score(render(), truth), 4.5);
  }
}

TEST(Cuda, ReferenceAgreesWithEmbree) {
  if (gpu() == nullptr) GTEST_SKIP() << "no GPU";
  const Scene scene = load_scene("scenes/light-zoo.json", Int2{192, 80});
  EXPECT_LT(largest_z_score(direct(*gpu(), scene, {256}, 1).image, direct(cpu(), scene, {256}, 2).image), 4.5);
  EXPECT_LT(largest_z_score(paths(*gpu(), scene, {{256}, 1}).image, paths(cpu(), scene, {{256}, 2}).image), 4.5);
}

}  // namespace
}  // namespace lightproof::internal
