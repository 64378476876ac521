#include <gmock/gmock.h>

#include "realtime/gbuffer.h"
#include "realtime/megalights_stages.h"
#include "realtime/methods/megalights/classify.h"
#include "realtime/methods/megalights/reservoir.h"
#include "realtime/methods/megalights/select.h"
#include "realtime/methods/megalights/shade.h"

namespace lightproof::internal {
namespace {

using namespace megalights;
using testing::HasSubstr;

LP_ON_EACH_DEVICE(MegaLightsOn);

// The lights are so far above the floor that they are alike for every pixel.
FloorRig equal_lights(int count) {
  return {
      R"({"type": "point", "position": [0, 100, 0], "intensity": 10000, "array": {"step": [0.001, 0, 0], "count": )" +
      text(count) + "}}"};
}

TEST_P(MegaLightsOn, UnbiasedPresetConvergesToTheReference) {
  const Scene scene = load_scene("scenes/light-zoo.json", Int2{72, 30});
  const Image truth = direct(device(), scene, {2048}).image;
  for (const std::vector<std::string>& settings :
       std::vector<std::vector<std::string>>{{},
                                             {"NumSamplesPerPixel=16", "DirectionalLights=1"},
                                             {"NumSamplesPerPixel=1", "lightproof.MergeAreaLightRays=0"}}) {
    const ErrorStatistics errors = megalights_rig("unbiased", settings, 2, 1000).errors(device(), scene, truth);
    const double half_width = errors.energy_bias.high - errors.energy_bias.value;
    EXPECT_LT(abs(errors.energy_bias.value), 2 * half_width);
    EXPECT_LT(half_width, 0.004);
    EXPECT_LT(bias_of(errors), 0.02 * noise_of(errors) + 0.003);
  }
}

TEST_P(MegaLightsOn, UnbiasedPresetKeepsItsPrecisionAmongThousandsOfLights) {
  const FloorRig rig{
      R"({"type": "point", "position": [-2, 3, -2], "intensity": 0.01, "array": {"count": [64, 1, 64], "step": [0.06, 0, 0.06]}})",
      R"({"shape": "plane", "material": "black", "position": [0, 2.9, 10.5], "scale": 20})"};
  const Scene scene = rig.scene();
  const ErrorStatistics errors =
      megalights_rig("unbiased", {"GuideByHistory=0"}, 1, 200).errors(device(), scene, direct(device(), scene).image);
  EXPECT_NEAR(errors.energy_bias.value, 0, 0.006);
}

TEST_P(MegaLightsOn, OnePointLightIsExactWithOneMergedRayAndFullConfidence) {
  const FloorRig rig{R"({"type": "point", "position": [0.3, 2, -0.2], "intensity": 30})"};
  const Scene scene = rig.scene();
  const Image truth = direct(device(), scene).image;
  for (const auto& [mode, rays] :
       {std::pair{"DownsampleMode=0", 1.0}, {"DownsampleMode=1", 0.5}, {"DownsampleMode=2", 0.25}}) {
    MegaLightsStages stages(device(), scene, settings_from("ue5.8", {mode, "Temporal=0"}));
    const Simulation simulation = stages.run(3);
    EXPECT_EQ(simulation.costs.rays, rays);
    for (size_t i = 0; i < truth.pixel_count(); ++i)
      EXPECT_NEAR(simulation.image.channel("G")[i], truth.channel("G")[i], 1e-5);
    EXPECT_NEAR(download(device(), stages.method.frame().state, 1)[0].lagged_confidence, 1, 1e-3);
  }
}

TEST_P(MegaLightsOn, ConfidenceIsOneOverTheNumberOfLightsAndSetsTheHistory) {
  for (const auto& [count, frames] : {std::pair{1, 2.0f}, {8, 12.0f}}) {
    const Scene scene = equal_lights(count).scene();
    MegaLightsStages stages(device(), scene,
                            settings_from("ue5.8", {"GuideByHistory=0", "Temporal.NeighborhoodClampScale=100"}));
    stages.run(20);
    const HistoryState state = download(device(), stages.method.frame().state, 1)[0];
    EXPECT_NEAR(state.confidence, 1.0 / count, 1e-3);
    EXPECT_NEAR(state.diffuse_frames, frames, 0.01);
  }
}

TEST_P(MegaLightsOn, CapDarkensManyLightsByItsClosedForm) {
  // Each of M lights is picked by some slot with chance 1 - (1 - 1/M)^N, and then counts 20 times.
  const Scene scene = equal_lights(400).scene();
  const Image truth = direct(device(), scene).image;
  const auto bias = [&](const char* cap) {
    return megalights_rig("unbiased", {"GuideByHistory=0", cap}, 1, 8).errors(device(), scene, truth).energy_bias.value;
  };
  EXPECT_NEAR(1 + bias("MaxShadingWeight=20"), 20 * (1 - std::pow(1 - 1.0 / 400, 4)), 2e-3);
  EXPECT_NEAR(bias("MaxShadingWeight=1000"), 0, 1e-4);
}

TEST_P(MegaLightsOn, CullAndMinimumWeightEndALightWhereTheirFormulasSay) {
  const FloorRig rig{
      .lights = R"({"type": "point", "position": [0, 1, 0], "intensity": 0.1})", .pixels = 32, .width_m = 12};
  const Scene scene = rig.scene();
  const auto expect_lit_where = [&](const std::vector<std::string>& settings,
                                    const std::function<bool(double distance_m)>& lit) {
    const Image image = megalights_rig("unbiased", settings, 1, 1).run(device(), scene).image;
    for (size_t i = 0; i < image.pixel_count(); ++i)
      EXPECT_EQ(image.channel("G")[i] > 0, lit(length(rig.point(i) - Double3(0, 1, 0))));
  };
  expect_lit_where({"MinSampleWeight=0.0001", "LightAttenuationFalloff=0.01"},
                   [](double d) { return 0.1 / square(d) > 0.01; });
  expect_lit_where({"MinSampleWeight=0.001"},
                   [](double d) { return std::log2(1 + 0.05 / kPiD / std::pow(d, 3)) > 0.001; });
}

TEST_P(MegaLightsOn, GridOverflowDropsTheLastLightsAndWarns) {
  // The floor is in the first of 32 slices, and the frame has one column: a capacity of 32 for 64 lights.
  FloorRig rig = equal_lights(32);
  rig.lights +=
      R"(, {"type": "point", "position": [0, 100, 0], "intensity": 1e6, "array": {"step": [0.001, 0, 0], "count": 32}})";
  const Scene scene = rig.scene();
  const RigResult simulation =
      megalights_rig("unbiased", {"r.Forward.MaxCulledLightsPerCell=1"}, 1, 1).run(device(), scene);
  EXPECT_NEAR(mean_luminance(simulation.image), 32 * 0.5 / kPiD, 0.01);
  ASSERT_EQ(simulation.costs.warnings.size(), 1);
  EXPECT_THAT(simulation.costs.warnings[0], HasSubstr("dropped 50.0%"));
}

TEST_P(MegaLightsOn, GuidingAndEachFilterLowerTheNoise) {
  const FloorRig rig{
      .lights =
          R"({"type": "point", "position": [0.5, 2, -1], "intensity": 5, "array": {"count": 6, "step": [0, 0, 0.4]}},
                                  {"type": "point", "position": [-4, 2, -1], "intensity": 100, "array": {"count": 12, "step": [0, 0, 0.2]}})",
      .objects = R"({"shape": "box", "material": "black", "position": [-3, 0, 0], "scale": [0.1, 20, 20]})",
      .pixels = 48};
  const Scene scene = rig.scene();
  const Image truth = direct(device(), scene).image;
  const auto noise = [&](const std::vector<std::string>& changes) {
    return noise_of(megalights_rig("unbiased", changes, 16, 6).errors(device(), scene, truth));
  };
  const double guided = noise({});
  EXPECT_LT(guided, 0.5 * noise({"GuideByHistory=0"}));
  EXPECT_LT(noise({"Temporal=1"}), 0.4 * guided);
  EXPECT_LT(noise({"Spatial=1"}), 0.8 * guided);
}

TEST_P(MegaLightsOn, ClosedFormsAreCloseForUnshadowedAreaLights) {
  for (const std::string light :
       {R"("type": "rect", "direction": [0, -1, 0], "width": 1, "height": 0.6)", R"("type": "sphere", "radius": 0.2)",
        R"("type": "tube", "axis": [1, 0, 0], "length": 1, "radius": 0.02)"}) {
    for (const auto& [floor, tolerance] :
         {std::pair{R"({"specular": 0})", 2e-3},
          {R"({"metallic": 1, "roughness": 0.5})", light.find("rect") == std::string::npos ? 0.25 : 0.03}}) {
      const Scene scene =
          FloorRig{
              .lights = "{" + light + R"(, "position": [0, 1.5, 0], "intensity": 20})", .floor = floor, .pixels = 32}
              .scene();
      const ErrorStatistics errors = megalights_rig("unbiased", {"lightproof.ExactLightModel=0"}, 1, 2)
                                         .errors(device(), scene, direct(device(), scene, {512}).image);
      EXPECT_NEAR(errors.energy_bias.value, 0, tolerance) << light << floor;
      EXPECT_LT(noise_of(errors), 1e-5);
    }
  }
}

TEST(MegaLights, GridListsEveryLightThatReachesAPixel) {
  const Scene scene = load_scene("scenes/night-street.json", Int2{160, 90});
  const DeviceScene on_device(cpu(), scene);
  GBuffer gbuffer(on_device);
  gbuffer.fill(opaque_pass_accelerator(on_device).tracer(), false);
  LightGrid grid(on_device, {16, 32, 1000});
  StageTimer timer(cpu());
  grid.build(gbuffer.view(), 0, timer);
  double listed = 0;
  double reaching = 0;
  for (int index = 0; index < gbuffer.view().tiling.padded_count(); ++index) {
    if (!gbuffer.view().has_surface(index)) continue;
    const GridCell cell =
        grid.view().cells[grid.view().cell_at(gbuffer.view().tiling.pixel(index), gbuffer.view().depth[index])];
    const std::span<const int> lights(grid.view().lights + cell.first, cell.count);
    const Surface<float> surface = gbuffer.view().surface(index, false);
    listed += cell.count;
    for (int i = 0; i < on_device.view().light_count; ++i) {
      const Light& light = on_device.pose().lights[i];
      if (!may_reach(light, surface, true) || attenuation(light, LightOffset<float>(light, surface.position)) == 0)
        continue;
      ++reaching;
      ASSERT_TRUE(std::ranges::binary_search(lights, i)) << scene.lights[i].name;
    }
  }
  EXPECT_LT(listed, 1.5 * reaching);
}

TEST(MegaLights, TileClassesChangeNoPixel) {
  Scene scene = load_scene("scenes/light-zoo.json", Int2{320, 136});
  for (SceneLight& light : scene.lights)
    light.light.inverse_range_squared = light.light.shape == LightShape::kRect ? 0.1f : 0;
  MegaLightsStages stages(cpu(), scene, settings_from("ue5.8", {"r.Forward.LightGridPixelSize=16"}));
  GBuffer gbuffer(stages.scene);
  gbuffer.fill(stages.opaque_pass.tracer(), false);
  StageTimer timer(cpu());
  stages.method.render_frame({gbuffer.view()}, timer);
  const FrameView& frame = stages.method.frame();
  EXPECT_GE(std::count_if(frame.class_sizes, frame.class_sizes + kEmptyClass, [](int size) { return size > 0; }), 4);

  const int pixel_count = frame.gbuffer.tiling.padded_count();
  const std::vector<DemodulatedTexel> specialised = download(cpu(), frame.shaded, pixel_count);
  constexpr int kMostGeneral = kEmptyClass - 1;
  for (int place = 0; place < frame.gbuffer.tiling.tile_count(); ++place)
    frame.tile_of_class(kMostGeneral, place) = place;
  cpu().launch(pixel_count, ShadePixels<kMostGeneral>{frame});
  for (int i = 0; i < pixel_count; ++i) {
    ASSERT_NEAR(frame.shaded[i].diffuse.xyz.x, specialised[i].diffuse.xyz.x,
                1e-4 * specialised[i].diffuse.xyz.x + 1e-6);
    ASSERT_NEAR(frame.shaded[i].specular.xyz.x, specialised[i].specular.xyz.x,
                1e-3 * specialised[i].specular.xyz.x + 1e-4);
  }
}

TEST(ChiSquare, ReservoirSlotsHoldLightsInProportionToTheirWeights) {
  const std::vector<float> weights{0.3f, 2, 0.01f, 1, 0.7f, 4, 0.2f, 1.79f};
  for (const bool exact : {false, true}) {
    Uniform random;
    std::vector<double> observed(weights.size());
    for (uint32_t i = 0; i < 100'000; ++i) {
      auto reservoir = Reservoir<float>::start(random(), mix_bits(i), 0, 4);
      for (size_t light = 0; light < weights.size(); ++light)
        reservoir.offer(static_cast<int>(light), weights[light], exact);
      observed[static_cast<size_t>(reservoir.slots[static_cast<size_t>(4 * random())].light)] += 1;
    }
    std::vector<double> expected(weights.size());
    std::ranges::transform(weights, expected.begin(), [](float weight) { return 10'000.0 * weight; });
    EXPECT_TRUE(passes_chi_square(observed, expected));
  }
}

TEST(BlueNoise, IsUniformAndAveragesOutFasterThanWhiteInSpaceAndTime) {
  const RealtimeTables tables(cpu());
  std::vector<double> counts(32);
  double over_space = 0;
  double over_time = 0;
  constexpr int kTrials = 8000;
  for (uint32_t seed = 0; seed < kTrials; ++seed) {
    double block = 0;
    double history = 0;
    for (int i = 0; i < 16; ++i) {
      block += BlueNoise{tables.blue_noise.data(), seed, 0}({i % 4, i / 4}, 0) - 0.5;
      history += BlueNoise{tables.blue_noise.data(), seed, i}({0, 0}, 0) - 0.5;
    }
    over_space += square(block) / kTrials;
    over_time += square(history) / kTrials;
    counts[static_cast<size_t>(32 * BlueNoise{tables.blue_noise.data(), seed, 3}({5, 9}, 1))] += 1;
  }
  EXPECT_TRUE(passes_chi_square(counts, std::vector<double>(32, kTrials / 32.0)));
  constexpr double kWhite = 16.0 / 12;
  EXPECT_LT(over_space, 0.5 * kWhite);
  EXPECT_LT(over_time, 0.5 * kWhite);
}

TEST(Settings, TakeUnrealsNamesAndRefuseWhatTheyCannotModel) {
  EXPECT_EQ(settings_from("ue5.8", {"R.MEGALIGHTS.numsamplesperpixel = 2"}).get<Settings>().samples_per_pixel, 2);
  EXPECT_EQ(settings_from("ue5.7").get<Settings>().attenuation_falloff, 0);
  const auto refusal = [](const char* assignment) {
    return input_error([&] { settings_from("ue5.8", {assignment}); });
  };
  EXPECT_THAT(refusal("r.MegaLights.NumSamplePerPixel=2"),
              HasSubstr("Did you mean \"r.MegaLights.NumSamplesPerPixel\""));
  EXPECT_THAT(refusal("NumSamplesPerPixel=3"), HasSubstr("one of 1, 2, 4, 16"));
  EXPECT_THAT(refusal("MinSampleWeight=-1"), HasSubstr("at least 0"));
  EXPECT_THAT(refusal("MinSampleWeight=nan"), HasSubstr("must be"));
  EXPECT_THAT(refusal("Temporal"), HasSubstr("NAME=VALUE"));
}

}  // namespace
}  // namespace lightproof::internal
