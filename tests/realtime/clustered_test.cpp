// These tests cover clustered shading, and the shadow maps that it shares with MegaLights.
#include <gmock/gmock.h>

#include "rigs.h"

namespace lightproof::internal {
namespace {

LP_ON_EACH_DEVICE(Clustered);

TEST_P(Clustered, IsExactUnderPointLightsAndUnbiasedUnderTheRest) {
  const FloorRig rig{R"({"type": "point", "position": [0.3, 1, 0.2], "intensity": 3, "range": 2.5})"};
  expect_floor_lit(rig, MethodRig{"clustered"}.run(device(), rig.scene()).image, 2e-4, [](const Double3& point) {
    const double distance_m = length(Double3(0.3, 1, 0.2) - point);
    return 3 / std::pow(distance_m, 3) * square(max(1 - std::pow(distance_m / 2.5, 4), 0.0));
  });
  const Scene zoo = load_scene("scenes/light-zoo.json", Int2{96, 40});
  const ErrorStatistics errors =
      errors_of(MethodRig{"clustered", "unbiased", {}, {1, 192}}.run(device(), zoo), direct(device(), zoo).image);
  expect_unbiased(errors, 0.01);
  EXPECT_LT(bias_of(errors), 0.015);
}

TEST_P(Clustered, SharesAFrameWithMegaLights) {
  Scene scene = load_scene("scenes/light-zoo.json", Int2{96, 40});
  for (size_t i = 0; i < scene.lights.size(); ++i) scene.lights[i].light.stochastic = i % 2 == 0;
  const RigResult mixed = MethodRig{"megalights", "unbiased", {}, {2, 48}}.run(device(), scene);
  expect_unbiased(errors_of(mixed, direct(device(), scene).image), 0.01);
  EXPECT_GT(min(mixed.costs.per_pixel.at("rays"), mixed.costs.per_pixel.at("unsampled_light_rays")), 1);
}

LP_ON_EACH_DEVICE(ShadowMapping);

// A slab at half the height of the light covers x < 0, and so shadows the floor where x < 0.
FloorRig half_covered(const std::string& light) {
  return {.lights = light,
          .objects = R"({"shape": "plane", "material": "black", "position": [-10, 1, 0], "scale": 20})",
          .pixels = 64};
}

TEST_P(ShadowMapping, GiveHardShadowsWithoutAcne) {
  for (
      const char* light :
      {R"({"type": "point", "position": [0, 2, 0], "direction": [1, 0.3, 0.5], "intensity": 1, "shadow_method": "map"})",
       R"({"type": "directional", "direction": [0, -1, 2], "intensity": 1, "shadow_method": "map"})"}) {
    const Scene scene = half_covered(light).scene();
    const Image truth = direct(device(), scene).image;
    for (const char* method : {"clustered", "megalights"}) {
      const RigResult mapped = MethodRig{method, "unbiased", {"lightproof.ShadowMaps=1"}, {1, 1}}.run(device(), scene);
      EXPECT_EQ(mapped.costs.rays_per_pixel, 0);
      // The filters' round trip costs a little rounding.
      for (size_t i = 0; i < truth.pixel_count(); ++i) {
        if (std::abs(static_cast<int>(i % 64) - 32) < 3) continue;
        ASSERT_NEAR(mapped.image.channel("G")[i], truth.channel("G")[i], 1e-3 * truth.channel("G")[i]) << light << i;
      }
    }
  }
}

TEST_P(ShadowMapping, GivePenumbraeNearTheTracedOnes) {
  const Scene scene =
      half_covered(
          R"({"type": "rect", "position": [0, 2, 0], "direction": [0, -1, 0], "width": 1, "height": 1, "intensity": 1})")
          .scene();
  const Image truth = direct(device(), scene).image;
  const MethodRig rig{
      "clustered", "unbiased", {"lightproof.ShadowMaps=1", "DefaultShadowMethod=1", "ShadowSamples=8"}, {1, 8}};
  const auto bias_with = [&](const char* steps, const char* detail = "LodBias=-2") {
    return bias_of(errors_of(rig.with({steps, detail}).run(device(), scene), truth));
  };
  EXPECT_LT(bias_with("SamplesPerRay=63", "LodBias=-3"), 0.05);
  EXPECT_LT(bias_with("SamplesPerRay=64"), 0.05);
  // One look-up gives a hard shadow.
  EXPECT_GT(bias_with("SamplesPerRay=1"), 0.15);
}

TEST_P(ShadowMapping, KeepPagesUntilSomethingInRangeMoves) {
  const auto pages = [&](const std::string& mover_x, const std::vector<std::string>& settings, const char* kind) {
    const FloorRig rig{
        .lights = R"({"type": "point", "position": [0, 2, 0], "intensity": 1, "range": 5, "shadow_method": "map"})",
        .objects = R"({"shape": "box", "keyframes": [{"time": 0, "position": [)" + mover_x +
                   R"(, 1, 0]}, {"time": 1, "position": [)" + mover_x + ", 1, 1]}]}",
        .pixels = 64};
    const RigResult run =
        MethodRig{"clustered", "ue5.8", settings, {.frames = 3, .end_time_s = 0.5}}.run(device(), rig.scene());
    const RigResult afresh =
        MethodRig{"clustered", "ue5.8", settings, {.frames = 1, .end_time_s = 0.5}}.run(device(), rig.scene());
    EXPECT_TRUE(run.image.channels() == afresh.image.channels());
    return run.costs.per_frame.at(std::string("shadow_pages_") + kind);
  };
  const double marked = pages("9", {}, "marked");
  EXPECT_GE(marked, 4);
  EXPECT_EQ(pages("9", {}, "drawn"), 0);
  EXPECT_EQ(pages("1", {}, "drawn"), marked);
  EXPECT_EQ(pages("9", {"ShadowMaps.Cache=0"}, "drawn"), marked);
  EXPECT_EQ(pages("9", {"ShadowMaps.MaxPages=1"}, "dropped"), marked - 1);
}

TEST_P(ShadowMapping, MarkFewerPagesWhereOnlySamplesDo) {
  const FloorRig rig{
      .lights =
          R"({"type": "point", "position": [-2, 2, -2], "intensity": 1, "array": {"count": [20, 1, 20], "step": [0.2, 0, 0.2]}})",
      .pixels = 16};
  const MethodRig sampled{"megalights", "ue5.8", {"DefaultShadowMethod=1", "MaxCulledLightsPerCell=400"}, {1, 1}};
  const RigResult few = sampled.run(device(), rig.scene());
  const RigResult all = sampled.with({"VSM.MarkPages=0"}).run(device(), rig.scene());
  EXPECT_TRUE(few.image.channels() == all.image.channels());
  EXPECT_LE(few.costs.per_frame.at("shadow_pages_marked"), 16 * 16);
  EXPECT_GE(all.costs.per_frame.at("shadow_pages_marked"), 400);
}

}  // namespace
}  // namespace lightproof::internal
