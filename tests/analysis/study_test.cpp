// The ledger, the blame and the advice, on scenes whose answers are known.
#include "analysis/study.h"

#include <gmock/gmock.h>

#include "realtime/mirror.h"

namespace lightproof::internal {
namespace {

struct StudyRig {
  const char* preset = "ue5.8";
  std::vector<std::string> settings;
  int frames = 4;
  int runs = 8;
  int advice = 0;
  uint64_t seed = 0;
  double end_time_s = 0;

  Study run(const Device& device, const Scene& scene) const {
    DeviceScene on_device(device, scene, end_time_s);
    Accelerator opaque_pass = opaque_pass_accelerator(on_device);
    const double ev100 = scene.ev100.value_or(0);
    const double typical = std::exp2(meter_ev100(on_device, opaque_pass));
    const auto make_method = [&](std::span<const std::string> more) {
      return methods().front().make({on_device, opaque_pass, settings_from(preset, settings).with(more), ev100});
    };
    const Render truth = render_direct(on_device, opaque_pass,
                                       {.budget = {.target_error = 0.02}, .seed = seed, .typical_luminance = typical});
    return run_study({&on_device,
                      &opaque_pass,
                      {frames, runs, seed, end_time_s},
                      make_method,
                      ignore_progress,
                      LightKind::kDirect,
                      ev100},
                     truth, {{}, ev100, typical, advice});
  }
};

const LedgerEntry& entry_of(const Study& study, const char* cause) {
  return *std::ranges::find(study.ledger.entries, cause, [](const LedgerEntry& entry) { return entry.cause.name; });
}

const Advice* advice_on(const Study& study, const std::string& problem) {
  const auto found =
      std::ranges::find(study.advice, problem, [](const Advice& advice) { return advice.proposal.problem; });
  return found == study.advice.end() ? nullptr : &*found;
}

Scene small_effect(const std::string& name) { return load_scene("scenes/effects/" + name + ".json", Int2{64, 36}); }

// Lights high above a small floor, each of which gives it all but exactly `lux`.
std::string overhead(int count, double lux, const std::string& more = "") {
  return R"({"type": "point", "position": [0, 100, 0], "intensity": )" + text(1e4 * lux) + more +
         R"(, "array": {"count": )" + text(count) + R"(, "step": [1e-4, 0, 0]}})";
}

LP_ON_EACH_DEVICE(Ledgers);

TEST_P(Ledgers, EachCauseHasItsClosedFormAndTheOthersNothing) {
  // Under L lux the floor has luminance L / (2 pi), and the exposure is 1.
  const std::string mixed = overhead(3, 1) + ',' + overhead(10, 0.1);
  const double dim_weight = std::log2(1 + 0.1 / (2 * kPiD));
  struct Case {
    const char* cause;
    std::string lights;
    std::vector<std::string> settings;
    double share;
  };
  for (const auto& [cause, lights, settings, share] : std::vector<Case>{
           {"early_cull", mixed, {"MinSampleWeight=1e-6", "LightAttenuationFalloff=2e-6"}, -0.25},
           {"min_sample_weight", mixed, {"MinSampleWeight=0.03"}, -0.25},
           {"min_sample_weight", mixed, {"MinSampleWeight=0.015"}, -0.25 * (2 - dim_weight / 0.015)},
           {"weight_cap", overhead(100, 1), {"MaxShadingWeight=10", "GuideByHistory=0", "NumSamplesPerPixel=1"}, -0.9},
           {"grid_overflow",
            overhead(100, 1),
            {"r.Forward.MaxCulledLightsPerCell=40", "r.Forward.LightGridSizeZ=1"},
            -0.6}}) {
    const Study study =
        StudyRig{"unbiased", settings}.run(device(), FloorRig{.lights = lights, .width_m = 0.1}.scene());
    EXPECT_NEAR(entry_of(study, cause).share.value, share, 1e-4) << cause;
    EXPECT_NEAR(entry_of(study, cause).unsigned_error.value_or(0), -share / sqrt(1.01), 1e-4) << cause;
    for (const LedgerEntry& entry : study.ledger.entries) {
      if (entry.cause.name == cause || entry.cause.name == "residual") continue;
      EXPECT_EQ(entry.share.value, 0) << entry.cause.name << " under " << cause;
    }
    const Estimate residual = entry_of(study, "residual").share;
    EXPECT_LT(abs(residual.value), max(2 * (residual.high - residual.value), 1e-5)) << cause;
  }
}

TEST_P(Ledgers, SharesAddUpWithNothingLeftOverAndLightsAddUpToTheUnfilteredImage) {
  const Study study = StudyRig{}.run(device(), load_scene("scenes/light-zoo.json", Int2{64, 36}));
  double sum = 0;
  for (const LedgerEntry& entry : study.ledger.entries) sum += entry.share.value;
  EXPECT_NEAR(sum, study.comparison.errors.energy_bias.value, 1e-12);
  EXPECT_NEAR(entry_of(study, "residual").share.value, 0, 1e-6);
  double lost = 0;
  double variance = 0;
  for (const LightBlame& light : study.lights) {
    lost += light.energy_lost.value;
    variance += square(light.energy_lost.high - light.energy_lost.value);
  }
  EXPECT_NEAR(lost, -study.ledger.before_denoising.value_or(ErrorStatistics()).energy_bias.value, 2 * sqrt(variance));
}

TEST_P(Ledgers, RungsAgreeWithWholeRunsOfTheMirrorAtThoseSettings) {
  const Scene scene = small_effect("scattered");
  const StudyRig rig{
      .settings = {"GuideByHistory=0", "MaxShadingWeight=3", "MinSampleWeight=0.004", "LightAttenuationFalloff=0"},
      .frames = 2,
      .runs = 16};
  const Study study = rig.run(device(), scene);
  const Image truth = direct(device(), scene).image;
  Configuration settings = settings_from(
      "ue5.8", {"GuideByHistory=0", "MaxShadingWeight=3", "MinSampleWeight=0.004", "LightAttenuationFalloff=0"});
  double expected = study.comparison.errors.energy_bias.value;
  // From the top of the ladder down, with other random numbers.
  for (const char* cause : {"spatial_filter", "temporal_filter", "shadow_method", "downsample", "weight_cap",
                            "light_selection", "min_sample_weight"}) {
    expected -= entry_of(study, cause).share.value;
    settings = settings.with_neutral(cause);
    const Estimate measured =
        measure_errors(Signal(truth), Signal(MegaLightsRig(device(), scene, settings).run(2, 16, {}, 7).image))
            .energy_bias;
    EXPECT_NEAR(measured.value, expected, 3 * (measured.high - measured.value) + 1e-3) << "without " << cause;
  }
  EXPECT_LT(entry_of(study, "weight_cap").share.high, -0.1);
}

TEST_P(Ledgers, IntervalsOfAHarmlessCauseHoldZero) {
  constexpr int kTrials = 40;
  const Scene scene = FloorRig{.lights = overhead(2, 1) + ',' + overhead(3, 8)}.scene();
  int held = 0;
  for (uint64_t seed = 0; seed < kTrials; ++seed)
    held += holds(entry_of(StudyRig{"unbiased", {"DownsampleMode=2"}, 1, 6, 0, seed}.run(device(), scene), "downsample")
                      .share,
                  0)
                ? 1
                : 0;
  EXPECT_GE(held, 34);
}

TEST_P(Ledgers, ABlurMovesLightWithoutLosingIt) {
  const Study study =
      StudyRig{"unbiased", {"DownsampleMode=2"}, 1, 16}.run(device(), load_scene("scenes/effects/thin-bars.json"));
  const LedgerEntry& blur = entry_of(study, "downsample");
  EXPECT_GT(blur.unsigned_error.value_or(0), max(0.2, 10 * abs(blur.share.value)));
}

TEST_P(Ledgers, AHiddenWeightOfZeroIsACauseOfItsOwn) {
  const Study study =
      StudyRig{.settings = {"GuideByHistory.LightHiddenWeight=0"}, .frames = 16, .runs = 3, .end_time_s = 0.25}.run(
          device(), small_effect("wall-removed"));
  EXPECT_LT(entry_of(study, "history_guiding").share.high, -0.4);
  EXPECT_NEAR(entry_of(study, "light_selection").share.value, 0, 0.02);
  EXPECT_EQ(study.over_time.frames.size(), 16);
  EXPECT_TRUE(std::ranges::any_of(study.over_time.frames, &FrameErrors::truth_changed));
}

TEST_P(Ledgers, TheSameSeedGivesTheSameBits) {
  const Scene scene = small_effect("sun");
  const auto shares = [&] {
    const Study study = StudyRig{.frames = 2, .runs = 2}.run(device(), scene);
    std::vector<double> values;
    std::ranges::transform(study.ledger.entries, std::back_inserter(values),
                           [](const LedgerEntry& entry) { return entry.share.value; });
    for (const LightBlame& light : study.lights)
      values.insert(values.end(), {light.energy_lost.value, light.noise_share});
    return values;
  };
  EXPECT_EQ(shares(), shares());
}

LP_ON_EACH_DEVICE(Blame);

TEST_P(Blame, ABlockedTwinWastesHalfOfTheSamplesAndCausesAllOfTheNoise) {
  const FloorRig rig{
      .lights =
          R"({"type": "point", "position": [-50, 100, 0], "intensity": 1e4}, {"type": "point", "position": [50, 100, 0], "intensity": 1e4})",
      .objects = R"({"shape": "box", "position": [25, 50, 0], "scale": 5, "material": "black"})",
      .width_m = 0.1};
  const Study study =
      StudyRig{"unbiased", {"GuideByHistory=0", "NumSamplesPerPixel=1"}, 1, 8, 4}.run(device(), rig.scene());
  EXPECT_NEAR(study.lights[0].true_share, 1, 1e-5);
  EXPECT_NEAR(study.lights[0].noise_share, 0, 1e-4);
  EXPECT_NEAR(study.lights[1].wasted_share, 0.5, 1e-3);
  EXPECT_NEAR(study.lights[1].noise_share, 1, 1e-3);
  const Advice* advice = advice_on(study, "hidden_lights");
  ASSERT_NE(advice, nullptr);
  EXPECT_THAT(advice->proposal.lights, testing::ElementsAre(1));
  EXPECT_NEAR(noise_of(study.before_advice.errors), 1, 0.1);
  EXPECT_LT(noise_of(advice->after.errors), 1e-5);
  EXPECT_NEAR(advice->truth_change.value_or(1), 0, 1e-6);
}

TEST_P(Blame, LostEnergyIsChargedToTheLightsThatLoseIt) {
  const Study study = StudyRig{"unbiased", {"MinSampleWeight=0.03"}}.run(
      device(), FloorRig{.lights = overhead(1, 0.9) + ',' + overhead(1, 0.1), .width_m = 0.1}.scene());
  EXPECT_NEAR(study.lights[0].energy_lost.value, 0, 1e-5);
  EXPECT_NEAR(study.lights[1].energy_lost.value, 0.1, 1e-5);
  EXPECT_EQ(study.lights[1].main_cause, "min_sample_weight");
}

TEST_P(Blame, OnlySourcesThatASurfaceCutsAreSunk) {
  const FloorRig rig{.lights = R"({"type": "sphere", "position": [0, 0.1, 0], "radius": 0.3, "intensity": 1},
      {"type": "rect", "position": [1, 0, 0], "direction": [-1, 0, 0], "up": [0, 1, 0], "width": 1, "height": 0.8, "intensity": 1},
      {"type": "sphere", "position": [-1, 0.31, 0], "radius": 0.3, "intensity": 1},
      {"type": "rect", "position": [0, 0, 1], "direction": [0, 1, 0], "up": [0, 0, 1], "width": 1, "height": 1, "intensity": 1})"};
  const Study study = StudyRig{.frames = 1, .runs = 2}.run(device(), rig.scene());
  EXPECT_NEAR(study.lights[0].lift_m.value_or(Float3()).y, 0.21, 1e-4);
  EXPECT_NEAR(study.lights[1].lift_m.value_or(Float3()).y, 0.41, 1e-4);
  EXPECT_FALSE(study.lights[2].lift_m || study.lights[3].lift_m);
}

TEST_P(Blame, EachKnownFaultGetsAdviceThatHelps) {
  for (const auto& [scene, problem] : {std::pair{"sunk", "sunk_lights"},
                                       {"behind-wall", "hidden_lights"},
                                       {"overlapping", "darkness"},
                                       {"foliage", "shadow_method"}}) {
    const Study study = StudyRig{.runs = 3, .advice = 2}.run(device(), small_effect(scene));
    const Advice* advice = advice_on(study, problem);
    ASSERT_NE(advice, nullptr) << scene;
    EXPECT_GT(advice->gain, 0) << scene;
    EXPECT_LT(advice->after.errors.relative_error, 0.75 * study.before_advice.errors.relative_error) << scene;
  }
  EXPECT_TRUE(
      (StudyRig{.runs = 3, .advice = 4}.run(device(), FloorRig{.lights = overhead(1, 1)}.scene()).advice.empty()));
}

Outcome outcome_with(double typical_noise, double frame_ms) {
  Outcome outcome{.flip = 0.3, .visible_share = 0.6, .rays = 1, .lights_weighted = 5, .frame_ms = frame_ms};
  outcome.errors = {.energy_bias = {-0.3, -0.301, -0.299}, .relative_error = 0.9};
  outcome.errors.typical = TypicalErrors{{}, Quantiles{0.3, 0.6}, Quantiles{typical_noise, 0.2}};
  return outcome;
}

TEST(Advice, LessNoiseHelpsUnderALargeBiasAndTimeAloneNever) {
  Advice quieter{.after = outcome_with(0.048, 2)};
  weigh_advice(outcome_with(0.075, 1), quieter);
  EXPECT_GT(quieter.gain, 0);
  EXPECT_THAT(quieter.better, testing::ElementsAre("typical_noise"));
  Advice same{.after = outcome_with(0.073, 0.5)};
  weigh_advice(outcome_with(0.075, 1), same);
  EXPECT_EQ(same.gain, 0);
  EXPECT_TRUE(same.better.empty() && same.worse.empty() && quieter.worse.empty());
}

TEST_P(Blame, LampsWithNoRangeAreGivenOneThatSavesWork) {
  const FloorRig rig{
      .lights =
          R"({"type": "point", "position": [-19, 0.5, 0], "intensity": 20, "array": {"count": 20, "step": [2, 0, 0]}},
                                  {"type": "point", "position": [0, 30, 0], "intensity": 3000})",
      .pixels = 64,
      .width_m = 40};
  const Study study = StudyRig{.runs = 3, .advice = 8}.run(device(), rig.scene());
  const Advice* advice = advice_on(study, "needless_range");
  ASSERT_NE(advice, nullptr);
  EXPECT_FALSE(study.lights[20].range_m);
  EXPECT_LT(advice->after.lights_weighted, 0.6 * study.before_advice.lights_weighted);
  EXPECT_GT(advice->truth_change.value_or(-1), -0.1);
}

}  // namespace
}  // namespace lightproof::internal
