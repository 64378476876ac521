// These tests check the ledger, the blame and the advice on scenes whose answers are known.
#include <gmock/gmock.h>

#include "analysis/advice.h"
#include "realtime/megalights_stages.h"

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

  Value run(const Device& device, const Scene& scene) const {
    return MethodRig{"megalights", preset, settings, {frames, runs, seed, end_time_s}, advice}
        .study(device, scene)
        .report;
  }
};

double unsigned_error_of(const Value& study, const char* cause) {
  return item_of(study["ledger"], "cause", cause)["unsigned"].number();
}

Scene small_effect(const std::string& name) { return load_scene("scenes/effects/" + name + ".json", Int2{64, 36}); }

// Returns lights high above a small floor, each of which gives it almost exactly `lux`.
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
    const Value study =
        StudyRig{"unbiased", settings}.run(device(), FloorRig{.lights = lights, .width_m = 0.1}.scene());
    EXPECT_NEAR(share_of(study, cause).value, share, 1e-4) << cause;
    EXPECT_NEAR(unsigned_error_of(study, cause), -share / sqrt(1.01), 1e-4) << cause;
    for (size_t i = 0; i < study["ledger"].size(); ++i) {
      const std::string other = study["ledger"][i]["cause"].text();
      if (other == cause || other == "residual") continue;
      EXPECT_EQ(share_of(study, other).value, 0) << other << " under " << cause;
    }
    const Estimate residual = share_of(study, "residual");
    EXPECT_LT(abs(residual.value), max(2 * (residual.high - residual.value), 1e-5)) << cause;
  }
}

TEST_P(Ledgers, SharesAddUpWithNothingLeftOverAndLightsAddUpToTheUnfilteredImage) {
  const Value study = StudyRig{}.run(device(), load_scene("scenes/light-zoo.json", Int2{64, 36}));
  double sum = 0;
  for (size_t i = 0; i < study["ledger"].size(); ++i) sum += study["ledger"][i]["value"].number();
  EXPECT_NEAR(sum, study["energy_bias"]["value"].number(), 1e-12);
  EXPECT_NEAR(share_of(study, "residual").value, 0, 1e-6);
  double lost = 0;
  double variance = 0;
  for (size_t i = 0; i < study["all_lights"].size(); ++i) {
    const Estimate light = to_estimate(study["all_lights"][i]["energy_lost"]);
    lost += light.value;
    variance += square(light.high - light.value);
  }
  EXPECT_NEAR(lost, -study["before_denoising"]["energy_bias"]["value"].number(), 2 * sqrt(variance));
}

TEST_P(Ledgers, StepsAgreeWithWholeRunsAtThoseSettings) {
  const Scene scene = small_effect("scattered");
  const StudyRig rig{
      .settings = {"GuideByHistory=0", "MaxShadingWeight=3", "MinSampleWeight=0.004", "LightAttenuationFalloff=0"},
      .frames = 2,
      .runs = 16};
  const Value study = rig.run(device(), scene);
  const Image truth = direct(device(), scene).image;
  const Configuration settings = settings_from("ue5.8", rig.settings);
  MethodRig whole = megalights_rig("ue5.8", rig.settings, 2, 16, 7);
  double expected = study["energy_bias"]["value"].number();
  // The causes are taken off from the last, in runs with other random numbers.
  for (const char* cause : {"spatial_filter", "temporal_filter", "shadow_method", "downsample", "weight_cap",
                            "light_selection", "min_sample_weight"}) {
    expected -= share_of(study, cause).value;
    whole = whole.with(settings.to_neutralise(cause));
    const Estimate measured = whole.errors(device(), scene, truth).energy_bias;
    EXPECT_NEAR(measured.value, expected, 3 * (measured.high - measured.value) + 1e-3) << "without " << cause;
  }
  EXPECT_LT(share_of(study, "weight_cap").high, -0.1);
}

TEST_P(Ledgers, IntervalsOfAHarmlessCauseHoldZero) {
  constexpr int kTrials = 40;
  const Scene scene = FloorRig{.lights = overhead(2, 1) + ',' + overhead(3, 8)}.scene();
  int held = 0;
  for (uint64_t seed = 0; seed < kTrials; ++seed)
    held +=
        holds(share_of(StudyRig{"unbiased", {"DownsampleMode=2"}, 1, 6, 0, seed}.run(device(), scene), "downsample"), 0)
            ? 1
            : 0;
  EXPECT_GE(held, 34);
}

TEST_P(Ledgers, ABlurMovesLightWithoutLosingIt) {
  const Value study =
      StudyRig{"unbiased", {"DownsampleMode=2"}, 1, 16}.run(device(), load_scene("scenes/effects/thin-bars.json"));
  EXPECT_GT(unsigned_error_of(study, "downsample"), max(0.2, 10 * abs(share_of(study, "downsample").value)));
}

TEST_P(Ledgers, AHiddenWeightOfZeroIsACauseOfItsOwn) {
  const Value study =
      StudyRig{.settings = {"GuideByHistory.LightHiddenWeight=0"}, .frames = 16, .runs = 3, .end_time_s = 0.25}.run(
          device(), small_effect("wall-removed"));
  EXPECT_LT(share_of(study, "history_guiding").high, -0.4);
  EXPECT_NEAR(share_of(study, "light_selection").value, 0, 0.02);
  EXPECT_EQ(study["over_time"]["frames"].size(), 16);
  EXPECT_THAT(study["over_time"].json(), testing::HasSubstr(R"("truth_changed": true)"));
}

TEST_P(Ledgers, TheSameSeedGivesTheSameBits) {
  const Scene scene = small_effect("sun");
  const auto shares = [&] {
    const Value study = StudyRig{.frames = 2, .runs = 2}.run(device(), scene);
    return study["ledger"].json() + study["all_lights"].json();
  };
  EXPECT_EQ(shares(), shares());
}

LP_ON_EACH_DEVICE(Blame);

TEST_P(Blame, ABlockedLightWastesHalfOfTheSamplesAndCausesAllOfTheNoise) {
  const FloorRig rig{
      .lights =
          R"({"type": "point", "position": [-50, 100, 0], "intensity": 1e4}, {"type": "point", "position": [50, 100, 0], "intensity": 1e4})",
      .objects = R"({"shape": "box", "position": [25, 50, 0], "scale": 5, "material": "black"})",
      .width_m = 0.1};
  const Value study =
      StudyRig{"unbiased", {"GuideByHistory=0", "NumSamplesPerPixel=1"}, 1, 8, 4}.run(device(), rig.scene());
  EXPECT_NEAR(study["all_lights"][0]["true_share"].number(), 1, 1e-5);
  EXPECT_NEAR(study["all_lights"][0]["noise_share"].number(), 0, 1e-4);
  EXPECT_NEAR(study["all_lights"][1]["wasted_share"].number(), 0.5, 1e-3);
  EXPECT_NEAR(study["all_lights"][1]["noise_share"].number(), 1, 1e-3);
  const Value advice = item_of(study["advice"], "problem", "hidden_lights");
  ASSERT_FALSE(advice.is_null());
  EXPECT_EQ(advice["light_count"].number(), 1);
  EXPECT_EQ(advice["lights"][0]["index"].number(), 1);
  EXPECT_NEAR(advice["before"]["rel_noise"].number(), 1, 0.1);
  EXPECT_LT(advice["after"]["rel_noise"].number(), 1e-5);
  EXPECT_NEAR(advice["truth_change"].number(), 0, 1e-6);
}

TEST_P(Blame, LostEnergyIsChargedToTheLightsThatLoseIt) {
  const Value study = StudyRig{"unbiased", {"MinSampleWeight=0.03"}}.run(
      device(), FloorRig{.lights = overhead(1, 0.9) + ',' + overhead(1, 0.1), .width_m = 0.1}.scene());
  EXPECT_NEAR(study["all_lights"][0]["energy_lost"]["value"].number(), 0, 1e-5);
  EXPECT_NEAR(study["all_lights"][1]["energy_lost"]["value"].number(), 0.1, 1e-5);
  EXPECT_EQ(study["all_lights"][1]["main_cause"].text(), "min_sample_weight");
}

TEST_P(Blame, OnlySourcesThatASurfaceCutsAreSunk) {
  const FloorRig rig{.lights = R"({"type": "sphere", "position": [0, 0.1, 0], "radius": 0.3, "intensity": 1},
      {"type": "rect", "position": [1, 0, 0], "direction": [-1, 0, 0], "up": [0, 1, 0], "width": 1, "height": 0.8, "intensity": 1},
      {"type": "sphere", "position": [-1, 0.31, 0], "radius": 0.3, "intensity": 1},
      {"type": "rect", "position": [0, 0, 1], "direction": [0, 1, 0], "up": [0, 0, 1], "width": 1, "height": 1, "intensity": 1})"};
  const Value study = StudyRig{.frames = 1, .runs = 2}.run(device(), rig.scene());
  EXPECT_NEAR(study["all_lights"][0]["lift"][1].number(), 0.21, 1e-4);
  EXPECT_NEAR(study["all_lights"][1]["lift"][1].number(), 0.41, 1e-4);
  EXPECT_TRUE(study["all_lights"][2]["lift"].is_null() && study["all_lights"][3]["lift"].is_null());
}

TEST_P(Blame, EachKnownFaultGetsAdviceThatHelps) {
  for (const auto& [scene, problem] : {std::pair{"sunk", "sunk_lights"},
                                       {"behind-wall", "hidden_lights"},
                                       {"overlapping", "darkness"},
                                       {"foliage", "shadow_method"}}) {
    const Value study = StudyRig{.runs = 3, .advice = 2}.run(device(), small_effect(scene));
    const Value advice = item_of(study["advice"], "problem", problem);
    ASSERT_FALSE(advice.is_null()) << scene;
    EXPECT_TRUE(advice["helps"].boolean()) << scene;
    EXPECT_LT(advice["after"]["rel_error"].number(), 0.75 * advice["before"]["rel_error"].number()) << scene;
  }
  EXPECT_TRUE(
      (StudyRig{.runs = 3, .advice = 4}.run(device(), FloorRig{.lights = overhead(1, 1)}.scene())["advice"].size() ==
       0));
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
  const Value study = StudyRig{.runs = 3, .advice = 8}.run(device(), rig.scene());
  const Value advice = item_of(study["advice"], "problem", "needless_range");
  ASSERT_FALSE(advice.is_null());
  EXPECT_TRUE(study["all_lights"][20]["range"].is_null());
  EXPECT_LT(advice["after"]["lights_weighted"].number(), 0.6 * advice["before"]["lights_weighted"].number());
  EXPECT_GT(advice["truth_change"].number(), -0.1);
}

}  // namespace
}  // namespace lightproof::internal
