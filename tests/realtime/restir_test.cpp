#include "rigs.h"

namespace lightproof::internal {
namespace {

LP_ON_EACH_DEVICE(Restir);

// The scene has pillars and lights of short range, so that neighbours often cannot use each other's lights.
Scene pillars() {
  return parse_scene("test.json",
                     R"({"size": [64, 40], "ev100": 0, "camera": {"position": [0, 5, 5], "look_at": [0, 0, 0]},
    "objects": [{"shape": "plane", "scale": 20}, {"shape": "box", "position": [-3, 0.5, -2], "scale": [0.3, 1, 0.3], "array": {"count": [7, 1, 5], "step": [1, 0, 1]}}],
    "lights": [{"type": "sphere", "position": [-3.5, 0.7, -2.5], "radius": 0.1, "intensity": 1, "range": 2.2, "array": {"count": [8, 1, 6], "step": [1, 0, 1]}}]})");
}

TEST_P(Restir, IsUnbiasedWithEveryKindOfReuse) {
  for (const Scene& scene : {pillars(), load_scene("scenes/light-zoo.json", Int2{72, 30})}) {
    const Image truth = direct(device(), scene).image;
    const MethodRig rig{
        "restir",
        "unbiased",
        {"ReSTIR.Radius=6", "Candidates=8", "ReSTIR.History=20", "ReSTIR.Neighbours=3", "ReSTIR.Unbiased=1"},
        {5, 80}};
    for (const char* setting : {"VisibilityReuse=1", "InitialVisibility=1", "ReSTIR.Unbiased=0"}) {
      SCOPED_TRACE(setting);
      expect_unbiased(errors_of(rig.with({setting}).run(device(), scene), truth), 0.025);
    }
  }
}

TEST_P(Restir, ReuseLowersNoiseAndEvenWeightsLoseLight) {
  const Scene scene = pillars();
  const Image truth = direct(device(), scene).image;
  const MethodRig rig{"restir", "unbiased", {"ReSTIR.Radius=2", "Candidates=2", "ReSTIR.History=20"}, {8, 8}};
  const auto errors_with = [&](const std::vector<std::string>& more) {
    return errors_of(rig.with(more).run(device(), scene), truth);
  };
  EXPECT_LT(noise_of(errors_with({"ReSTIR.Neighbours=0"})),
            0.5 * noise_of(errors_with({"ReSTIR.History=0", "ReSTIR.Neighbours=0"})));
  const RigResult biased =
      rig.with({"BalanceWeights=0", "ReSTIR.Neighbours=3", "ReSTIR.Radius=10"}).run(device(), scene);
  EXPECT_LT(errors_of(biased, truth).energy_bias.high, -0.05);
  EXPECT_LE(biased.costs.rays_per_pixel, 1);
}

TEST_P(Restir, ALightThatComesOnIsSlowOnlyWithAHistoryAndEvenWeights) {
  const Scene scene = FloorRig{.lights = R"({"type": "point", "position": [0, 2, 0], "intensity": 1},
    {"type": "point", "position": [1, 2, 0], "keyframes": [{"time": 0.45, "intensity": 0}, {"time": 0.46, "intensity": 9}]})"}
                          .scene();
  const MethodRig rig{"restir", "unbiased", {}, {.frames = 30, .runs = 8, .end_time_s = 0.5}};
  const Image truth =
      MethodRig{"clustered", "unbiased", {}, {.frames = 1, .end_time_s = 0.5}}.run(device(), scene).image;
  expect_unbiased(errors_of(rig.run(device(), scene), truth), 0.03);
  expect_unbiased(errors_of(rig.with({"ReSTIR.History=20"}).run(device(), scene), truth), 0.05);
  EXPECT_LT(errors_of(rig.with({"ReSTIR.History=20", "BalanceWeights=0"}).run(device(), scene), truth).energy_bias.high,
            -0.3);
}

// Slats hide half of a large light from every pixel, and each pixel sees another half than its neighbours do.
TEST_P(Restir, ByDefaultAPenumbraKeepsItsLightAndTheLedgerNamesWhatLosesIt) {
  const Scene scene = load_scene("tests/python/cases/penumbra.json", Int2{64, 64});
  const Render truth = direct(device(), scene, {.target_error = 0.02});
  const MethodRig rig{.method = "restir", .schedule = {.runs = 4}};
  EXPECT_NEAR(errors_of(rig.run(device(), scene), truth.image).energy_bias.value, 0, 0.02);
  for (const auto& [setting, cause] :
       {std::pair{"VisibilityReuse=1", "discarded_samples"}, {"InitialVisibility=1", "initial_visibility"}}) {
    const Value report = rig.with({setting}).study(device(), scene).report;
    EXPECT_LT(share_of(report, cause).high, -0.3);
    EXPECT_NEAR(share_of(report, cause).value, report["energy_bias"]["value"].number(), 0.1);
  }
}

TEST_P(Restir, ItsFiltersKeepTheLightThatMegaLightsClip) {
  const Scene scene = load_scene("scenes/night-street.json", Int2{96, 54});
  // The shadows are exact, since at this size the culled objects alone let 5% more light through.
  const MethodRig rig{
      "restir",
      "ue5.8",
      {"ScreenTraces=0", "UseProxies=0", "CullAngle=0", "NormalBias=0", "EndBias=0", "EvaluateMaterialMode=1"},
      {24, 8}};
  const auto total = [&](const std::vector<std::string>& more) {
    return mean_reflected_luminance(rig.with(more).run(device(), scene).image);
  };
  const double truth = mean_reflected_luminance(direct(device(), scene, {.target_error = 0.05}).image);
  EXPECT_NEAR(total({}) / truth, 1, 0.05);
  EXPECT_LT(total({"KeepsRareSamples=0"}) / truth, 0.9);
}

TEST_P(Restir, NoBounceOutlivesItsLampByMoreThanItsAge) {
  const Scene scene = load_scene("tests/python/cases/lamp-off.json", Int2{32, 32});
  // The lamp goes off at 1 s.
  const auto light_after = [&](int frames, const std::string& age) {
    const Schedule schedule{.frames = 40 + frames, .end_time_s = 1 + frames / 60.0};
    return mean_luminance(
        MethodRig{"restir-gi", "ue5.8", {"Temporal=0", "Spatial=0", age}, schedule}.run(device(), scene).image);
  };
  EXPECT_EQ(light_after(30, "MaxAge=30"), 0);
  EXPECT_GT(light_after(30, "MaxAge=1000"), 0.2 * light_after(-1, "MaxAge=1000"));
}

TEST_P(Restir, IndirectModeIsThePathTracersIndirectLayer) {
  const Scene scene = load_scene("scenes/methods/moving-lights.json", Int2{32, 18});
  Image layer(scene.size);
  layer.copy_layer(
      layer::kBeauty,
      paths(device(), scene, {.budget = {256}, .seed = 1, .filter = PixelFilter::kCenter}).image.layer("indirect"));
  EXPECT_NEAR(mean_luminance(indirect(device(), scene, 256)) / mean_luminance(layer), 1, 0.015);
}

// In a closed room of albedo a that glows with 1, bounce n brings a^(n + 1).
TEST_P(Restir, IndirectMethodsSumTheFurnacesSeries) {
  const Scene scene = closed_room(R"({"specular": 0, "emission": [1, 1, 1]})");
  const auto mean = [&](const MethodRig& rig) { return mean_luminance(rig.run(device(), scene).image); };
  EXPECT_NEAR(mean({"restir-gi", "unbiased"}), 0.5, 0.01);
  EXPECT_NEAR(mean({"restir-gi", "unbiased", {"ReSTIRGI.Bounces=2", "ReSTIRGI.Neighbours=3", "ReSTIRGI.History=8"}}),
              0.375, 0.01);
  EXPECT_NEAR(mean({"probes", "unbiased"}), 0.5, 0.01);
  // Eight probes lie inside the room, and get each bounce from one another.
  const MethodRig inside{"probes", "ue5.8", {"Probes.Extent=40", "Probes.Voxels=0", "WarmUp=128"}, {1, 1}};
  EXPECT_NEAR(mean(inside), 0.5, 0.01);
  // This case uses voxels. Probes outside the room darken its edges, which the median leaves out.
  const Image image =
      MethodRig{"probes", "ue5.8", {"Spacing=25", "VoxelSize=5", "LightOneAnother=0", "WarmUp=4"}, {1, 1}}
          .run(device(), scene)
          .image;
  std::vector<float> pixels(image.channel("G").begin(), image.channel("G").end());
  std::ranges::sort(pixels);
  EXPECT_NEAR(pixels[pixels.size() / 2], 0.5, 0.01);
}

TEST_P(Restir, IndirectReuseIsUnbiasedOnMatteSurfaces) {
  // In a square image, pixel centres lie on the very edges of the box, where either wall is as right as the other.
  const Scene scene = load_scene("scenes/cornell-box.json", Int2{33, 32});
  const Image truth = indirect(device(), scene, 512);
  const MethodRig neutral{"restir-gi", "unbiased", {"ReSTIRGI.Radius=4"}, {6, 32}};
  const ErrorStatistics alone = errors_of(neutral.run(device(), scene), truth);
  const ErrorStatistics reused =
      errors_of(neutral.with({"ReSTIRGI.History=8", "ReSTIRGI.Neighbours=3"}).run(device(), scene), truth);
  expect_unbiased(alone, 0.03);
  expect_unbiased(reused, 0.03);
  EXPECT_LT(noise_of(reused), 0.7 * noise_of(alone));
  expect_unbiased(
      errors_of(neutral.with({"ReSTIRGI.History=8", "ReSTIRGI.Neighbours=3", "ReSTIRGI.Downsample=1", "MaxAge=6"})
                    .run(device(), scene),
                truth),
      0.04);
}

// Each step must agree with a whole run of the method at that step's settings.
TEST_P(Restir, TheLedgerOfAnyMethodAddsUpFromItsSteps) {
  const Scene scene = pillars();
  const MethodRig rig{"restir"};
  const Findings study = rig.study(device(), scene);
  const auto bias_of_run = [&](const MethodRig& other) {
    return other.errors(device(), scene, study.images.at("reference.exr").data()).energy_bias.value;
  };
  const auto share = [&](const char* cause) { return share_of(study.report, cause).value; };
  EXPECT_NEAR(study.report["energy_bias"]["value"].number() - share("temporal_filter") - share("spatial_filter"),
              bias_of_run(rig.with({"Temporal=0", "Spatial=0"})), 1e-5);
  EXPECT_NEAR(share("residual"), 0, 1e-5);
  EXPECT_NEAR(share("reservoir_history"), bias_of_run({"restir", "unbiased", {"ReSTIR.History=20"}}), 1e-5);
}

}  // namespace
}  // namespace lightproof::internal
