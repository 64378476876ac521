// These tests cover shadows as a game gets them, motion, and the views into a frame.
#include <gmock/gmock.h>

#include "realtime/megalights_stages.h"

namespace lightproof::internal {
namespace {

using namespace megalights;
using testing::ElementsAre;
using testing::HasSubstr;

LP_ON_EACH_DEVICE(GameShadows);

// Returns a box on a floor under a low sun. `scale` multiplies all sizes, and the camera's distance with them.
Scene sunlit_box(const std::string& box_keys, double scale = 1) {
  return parse_scene(
      "test.json", R"({"size": [128, 96], "ev100": 0, "camera": {"look_at": [0, 0, 0], "position": )" +
                       text(Double3(0, 2, 3) * scale) + R"(}, "objects": [{"shape": "plane", "scale": )" +
                       text(40 * scale) + R"(}, {"shape": "box", "scale": )" + text(0.5 * scale) + R"(, "position": )" +
                       text(Double3(0, 0.25, 0) * scale) + box_keys +
                       R"(}], "lights": [{"type": "directional", "direction": [0.2, -1, 1], "intensity": 1}]})");
}

// Returns the share of the truly shadowed pixels that MegaLights leaves dark.
double shadow_kept(const Device& device, const Scene& scene, const std::vector<std::string>& changes) {
  const Image truth = direct(device, scene).image;
  const Image image = megalights_rig("ue5.8", changes, 1, 1).run(device, scene).image;
  double shadowed = 0;
  double kept = 0;
  for (size_t i = 0; i < truth.pixel_count(); ++i) {
    if (truth.channel("G")[i] > 0 || truth.channel("N.Y")[i] < 0.9f) continue;
    ++shadowed;
    kept += image.channel("G")[i] == 0 ? 1 : 0;
  }
  EXPECT_GT(shadowed, 50);
  return kept / shadowed;
}

TEST_P(GameShadows, AnObjectLeftOutOfRayTracingShadowsOnlyOnScreen) {
  const Scene scene = sunlit_box(R"(, "ray_tracing": false)");
  EXPECT_EQ(shadow_kept(device(), scene, {"ScreenTraces=0"}), 0);
  EXPECT_GT(shadow_kept(device(), scene, {}), 0.3);
  EXPECT_LT(shadow_kept(device(), scene, {"ScreenTraces.MaxDistance=10"}), 0.3);
  EXPECT_GT(shadow_kept(device(), scene, {"ScreenTraces=0", "lightproof.UseProxies=0"}), 0.98);
}

TEST_P(GameShadows, DistantAndSmallObjectsAreCulledAndThenCovered) {
  const Scene distant = sunlit_box("", 200);
  EXPECT_EQ(shadow_kept(device(), distant, {"lightproof.DistantScreenTraces=0"}), 0);
  EXPECT_GT(shadow_kept(device(), distant, {}), 0.7);
  EXPECT_GT(shadow_kept(device(), distant, {"lightproof.DistantScreenTraces=0", "HardwareRayTracing.FarField=1"}),
            0.98);
  // The box looks 14.5 degrees across. With keyframes, culling goes through the filter and not the hierarchy.
  for (const char* keys :
       {"", R"(, "keyframes": [{"time": 5, "rotation": [0, 0, 0]}, {"time": 6, "rotation": [0, 9, 0]}])"}) {
    EXPECT_EQ(shadow_kept(device(), sunlit_box(keys),
                          {"ScreenTraces=0", "lightproof.DistantScreenTraces=0", "lightproof.CullAngle=16"}),
              0);
    EXPECT_GT(shadow_kept(device(), sunlit_box(keys),
                          {"ScreenTraces=0", "lightproof.DistantScreenTraces=0", "lightproof.CullAngle=13"}),
              0.98);
  }
}

TEST_P(GameShadows, ScreenTracesDoNotShadowAPlaneWithItself) {
  const Scene scene = parse_scene(
      "test.json", R"({"size": [128, 96], "ev100": 0, "camera": {"position": [0, 0.5, 3], "look_at": [0, 0, 0]},
    "objects": [{"shape": "plane", "scale": 40, "rotation": [3, 0, 5]}], "lights": [{"type": "directional", "direction": [1, -0.02, 0.3], "intensity": 1}]})");
  EXPECT_NEAR(
      megalights_rig("ue5.8", {}, 1, 2).errors(device(), scene, direct(device(), scene).image).energy_bias.value, 0,
      1e-5);
}

TEST_P(GameShadows, SimplifiedProxyChangesOnlyMegaLightsAndShowsAsMismatch) {
  const auto ball = [](const std::string& keys) {
    return parse_scene("test.json",
                       R"({"size": [64, 64], "ev100": 0, "camera": {"position": [0, 0, 2], "look_at": [0, 0, 0]},
      "objects": [{"shape": "sphere")" +
                           keys + R"(}], "lights": [{"type": "point", "position": [2, 2, 2], "intensity": 9}]})");
  };
  const Scene scene = ball(R"(, "proxy": 0.01)");
  EXPECT_LE(scene.meshes.back().triangles.size(), 41);
  EXPECT_TRUE(direct(device(), scene).image.channels() == direct(device(), ball("")).image.channels());
  for (const bool proxied : {true, false}) {
    const Image image =
        megalights_rig("ue5.8", {proxied ? "UseProxies=1" : "UseProxies=0"}, 1, 1).run(device(), scene, true).image;
    EXPECT_EQ(std::ranges::max(image.channel("debug_caster_mismatch.Y")) > 0.01f, proxied);
  }
}

TEST_P(GameShadows, HistoryFollowsMotionAndRestartsWhereSurfacesAppear) {
  // The camera slides one pixel a frame to the right. A low plate slides with it, so it stays still on the screen.
  const Scene scene = parse_scene("test.json", R"({"size": [64, 16], "ev100": 0,
    "camera": {"direction": [0, -1, 0], "orthographic_height": 1.6, "keyframes": [{"time": 0, "position": [0, 2, 0]}, {"time": 1, "position": [6, 2, 0]}]},
    "objects": [{"shape": "plane", "scale": 90},
                {"shape": "plane", "scale": [0.8, 1, 9], "keyframes": [{"time": 0, "position": [0, 1, 0]}, {"time": 1, "position": [6, 1, 0]}]}],
    "lights": [{"type": "point", "position": [0, 50, 0], "intensity": 500, "cast_shadows": false, "array": {"count": 8, "step": [0.01, 0, 0]}}]})");
  const Image image = megalights_rig("ue5.8", {"Temporal.NeighborhoodClampScale=1000"}, 20, 1, 0, 19 / 60.0)
                          .run(device(), scene, true)
                          .image;
  const auto frames_at = [&](size_t x) { return std::round(image.channel("debug_frames.Y")[size_t{8} * 64 + x]); };
  EXPECT_THAT((std::array{frames_at(63), frames_at(61), frames_at(45)}), ElementsAre(1, 3, 12))
      << "from the screen's edge";
  EXPECT_THAT((std::array{frames_at(32), frames_at(27), frames_at(24), frames_at(5)}), ElementsAre(12, 1, 4, 12))
      << "on and behind the plate";
}

TEST_P(GameShadows, AtlasBlursALightFunctionButKeepsItsMean) {
  const TemporaryFolder folder;
  std::vector<Rgb> stripes(768);
  for (size_t i = 0; i < stripes.size(); i += 3) stripes[i] = Rgb(3);
  const Scene scene =
      FloorRig{
          R"({"type": "directional", "direction": [0, -1, 0], "intensity": 2, "function": {"size": 3.7, "texture": ")" +
          folder.write_texture("t.exr", {768, 1}, stripes).string() + "\"}}"}
          .scene();
  const Image blurred = megalights_rig("ue5.8", {}, 1, 1).run(device(), scene).image;
  for (const float value : blurred.channel("G")) EXPECT_NEAR(value, 1 / kPiD, 1e-6);
  EXPECT_GT(std::ranges::max(megalights_rig("unbiased", {}, 1, 1).run(device(), scene).image.channel("G")), 2 / kPiD);
}

TEST_P(GameShadows, DebugViewsCountWhatHappened) {
  const FloorRig rig{
      R"({"type": "rect", "position": [0, 9, 0], "direction": [0, -1, 0], "width": 0.1, "height": 0.1, "intensity": 50},
                        {"type": "point", "position": [0, 9, 0], "intensity": 50, "channels": [1]})"};
  const Scene scene = rig.scene();
  const Image image = megalights_rig("ue5.8", {}, 4, 1).run(device(), scene, true).image;
  for (const auto& [name, expected] : {std::pair{"tile_class", 2.0},
                                       {"lights_per_cell", 2},
                                       {"lights_weighted", 1},
                                       {"rays", 0.25},
                                       {"confidence", 1},
                                       {"frames", 2},
                                       {"caster_mismatch", 0}}) {
    EXPECT_NEAR(image.channel(std::string("debug_") + name + ".Y")[100], expected, 1e-3) << name;
  }
  EXPECT_NEAR(image.channel("debug_before_denoising.G")[100], direct(device(), scene).image.channel("G")[100], 1e-4);
}

TEST_P(GameShadows, ProbeGivesEachLightsFateBesideItsTruth) {
  const FloorRig rig{.lights = R"({"type": "point", "position": [0, 2, 0], "intensity": 8},
      {"type": "point", "position": [-3, 2, 0], "intensity": 80}, {"type": "point", "position": [0, 2, 0], "intensity": 8, "on": false},
      {"type": "point", "position": [0, 2, 0], "intensity": 8, "channels": [2]}, {"type": "point", "position": [0, 2, 0], "intensity": 8, "range": 1},
      {"type": "spot", "position": [0, 2, 0], "direction": [0, 1, 0], "intensity": 8}, {"type": "point", "position": [0, -2, 0], "intensity": 8},
      {"type": "point", "position": [0, 2, 0], "intensity": 0.01}, {"type": "point", "position": [2, 0.001, 0], "intensity": 8},
      {"type": "point", "position": [0, 2, 0], "intensity": 4, "megalights": false})",
                     .objects = R"({"shape": "box", "position": [-2, 0, 0], "scale": [0.1, 9, 9]})",
                     .pixels = 1};
  const Scene scene = rig.scene();
  const PixelProbe probe =
      megalights_rig("ue5.8", {"DownsampleMode=0", "NumSamplesPerPixel=16", "GuideByHistory=0", "MaxShadingWeight=0.5"},
                     1, 1)
          .probe(device(), scene);
  std::vector<std::string> fates(probe.lights.size());
  std::ranges::transform(probe.lights, fates.begin(), &ProbedLight::fate);
  using testing::EndsWith;
  ASSERT_THAT(fates,
              ElementsAre(EndsWith("capped at 0.5"), EndsWith("merged into one ray, occluded"), "off",
                          EndsWith("channels"), EndsWith("range"), EndsWith("facing"), EndsWith("horizon"),
                          EndsWith("(early cull)"), EndsWith("minimum sample weight"), EndsWith("shaded in full")));
  const double lit = 0.5 / kPiD * 8 / 4;
  const double hidden = 0.5 / kPiD * 80 * 2 / std::pow(13, 1.5);
  EXPECT_NEAR(probe.lights[0].truth, lit, 1e-6);
  EXPECT_NEAR(probe.lights[0].probability.value_or(0), std::log(1 + lit) / (std::log(1 + lit) + std::log(1 + hidden)),
              1e-5);
  EXPECT_NEAR(probe.lights[0].contribution, 0.5 * lit, 1e-6) << "capped";
  const auto times_picked = [&](size_t i) { return std::stoi(fates[i].substr(std::string_view("picked ").size())); };
  EXPECT_EQ(times_picked(0) + times_picked(1), 16);
  EXPECT_EQ(probe.lights[1].truth, 0);
  EXPECT_NEAR(probe.lights[7].truth, lit / 800, 1e-8);
  EXPECT_NEAR(probe.lights[9].contribution, lit / 2, 1e-6);
}

TEST(Settings, EveryOneChangesTheImageOrTheWork) {
  // Each setting is changed from one scene and state, in which all of the stages have something to do.
  const Scene scene = parse_scene("scenes/test.json", R"({"size": [64, 48], "ev100": 1,
    "camera": {"look_at": [0, 0, 0], "keyframes": [{"time": 0, "position": [0, 3, 4]}, {"time": 1, "position": [9, 3, 4]}]},
    "materials": {"leaf": {"opacity_texture": "textures/paving-color.png", "alpha_cutoff": 0.38}},
    "objects": [{"shape": "plane", "scale": 40}, {"shape": "sphere", "position": [0, 0.5, 0], "proxy": 0.01},
                {"shape": "plane", "material": "leaf", "position": [1.5, 0.7, 0]}, {"shape": "box", "position": [0, 0.5, -3]},
                {"shape": "plane", "position": [-1.6, 1.95, -1], "scale": [1.4, 1, 2.4]}],
    "lights": [{"type": "rect", "position": [-1, 2, -1], "direction": [0, -1, 0], "width": 2, "height": 2, "intensity": 20, "range": 3.5},
               {"type": "point", "position": [0, 1, 1], "keyframes": [{"time": 0.04, "intensity": 0.002}, {"time": 0.1, "intensity": 9}]},
               {"type": "point", "position": [-3, 1.5, -4], "intensity": 0.02, "array": {"count": [6, 1, 6], "step": [1, 0, 1]}},
               {"type": "directional", "direction": [0.3, -1, 1], "intensity": 0.3, "function": {"texture": "textures/paving-color.png"}}]})");
  const Configuration base = settings_from(
      "ue5.8", {"DirectionalLights=1", "lightproof.CullDistance=600", "r.Forward.MaxCulledLightsPerCell=3"});
  const auto image_with = [&](const Configuration& settings) {
    std::vector<std::string> all;
    for (const SettingInfo* info : settings_of(methods().front()))
      all.push_back(assignment(info->name, settings[*info]));
    return megalights_rig("ue5.8", all, 6, 1, 0, 0.1).run(cpu(), scene).image.channels();
  };
  const auto usual = image_with(base);
  for (const SettingInfo* info : settings_of({.tables = {light_model_settings(), grid_settings(), own_settings(),
                                                         shadow_ray_settings(), denoiser_settings()}})) {
    // Shadow maps have tests of their own.
    bool acts = info->name.find("VSM") != std::string::npos;
    for (const double other : {info->range.low, min(info->range.high, 8 * base[*info] + 8), info->range.high}) {
      Configuration changed = base;
      changed.set(*info, info->choices.empty() ? other : info->choices.front());
      acts = acts || image_with(changed) != usual;
    }
    EXPECT_TRUE(acts) << info->name;
  }
}

}  // namespace
}  // namespace lightproof::internal
