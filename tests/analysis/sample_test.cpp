#include "analysis/sample_estimator.h"
#include "analysis/sampled_quantile.h"
#include "core/random.h"
#include "rigs.h"

namespace lightproof::internal {
namespace {

// A made-up frame has known totals. Its overview is a tenth too dark, and misses a highlight with a fifth of the light.
TEST(SampleEstimator, FindsWhatTheOverviewMissesAndItsIntervalsHold) {
  const Viewport whole{.size = {640, 320}};
  const Tiling frame(whole.size);
  const Int2 highlight{64, 32};
  std::vector<float> truth(frame.pixel_count(), 1);
  std::vector<float> test(truth.size());
  for (int i = 0; i < std::ssize(test); ++i) {
    const Int2 window{i % frame.size.x / kWindowSide, i / frame.size.x / kWindowSide};
    test[i] = 0.7f + 0.2f * to_unit(hash(1U, window.x, window.y));
  }
  truth[frame.in_rows(highlight)] = 0.25f * static_cast<float>(truth.size());
  const double bias = mean_of(test) / mean_of(truth) - 1;

  Sample sample{whole, whole.coarser(4), whole};
  sample.windows.window_size = sample.highlights.window_size = {kWindowSide, kWindowSide};
  const Int2 count = size_in_blocks(whole.size, kWindowSide);
  const auto corner_of = [&](int place) { return Int2{place % count.x, place / count.x} * kWindowSide; };
  sample.risks.assign(static_cast<size_t>(count.x) * count.y, 1);
  for (int place = count.x; place < count.x + Viewport::kWindowsAcross; ++place) {
    sample.highlights.windows.push_back(corner_of(place));
    sample.risks[place] = -1;
  }
  const auto sampled = [&](const std::vector<float>& plane, float in_overview) {
    return SampledPlane{sample.windows.excerpt(plane), std::vector(sample.overview.image_pixel_count(), in_overview),
                        sample.highlights.excerpt(plane)};
  };
  constexpr int kDraws = 200;
  int held = 0;
  std::vector<double> values;
  for (uint32_t draw = 0; draw < kDraws; ++draw) {
    sample.drawn.clear();
    sample.windows.windows.clear();
    for (int i = 0; i < 24; ++i)
      sample.windows.windows.push_back(corner_of(sample.drawn.emplace_back(hash(draw, i) % sample.risks.size())));
    const Estimate estimate = SampleEstimator(sample).energy_bias(sampled(test, 0.72f), sampled(truth, 1), {});
    held += holds(estimate, bias) ? 1 : 0;
    values.push_back(estimate.value);
    EXPECT_LT(estimate.high - estimate.low, 0.07);
  }
  // A true 95% falls below this about once in a thousand.
  EXPECT_GE(held, 180);
  EXPECT_NEAR(mean_of(values), bias, 0.003);
}

// A cluster's values share an offset, so an interval that took them as independent would be far too narrow.
TEST(SampledQuantile, HoldsTheTruthNineteenTimesInTwenty) {
  constexpr int kClusters = 32;
  constexpr int kTrials = 400;
  Uniform random;
  for (const auto& [share, truth] : {std::pair{0.5, 0.0}, {0.95, 1.644854}}) {
    int held = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::vector<float> values;
      std::vector<int> clusters;
      for (int cluster = 0; cluster < kClusters; ++cluster) {
        const double offset = 0.8 * random.normal();
        for (int i = 0; i < 40; ++i) values.push_back(static_cast<float>(offset + 0.6 * random.normal()));
        clusters.resize(values.size(), cluster);
      }
      const Estimate interval = sampled_quantile(values, clusters, kClusters, share);
      held += interval.low <= truth && truth <= interval.high ? 1 : 0;
    }
    EXPECT_GE(held, 0.92 * kTrials) << share;
    EXPECT_LT(held, kTrials) << share;
  }
}

LP_ON_EACH_DEVICE(Sampled);

Findings study_of(const Device& device, const Scene& scene, std::optional<double> sample,
                  std::vector<std::string> settings = {}) {
  return lightproof::study(to_public(scene),
                           {.realtime = {.settings = std::move(settings), .frames = 6},
                            .shots = {.sample = sample},
                            .runs = 2,
                            .target_error = 0.05,
                            .most_advice = 0},
                           context_for(device));
}

// Lamps in a row light the floor unevenly, and overlap enough for a low weight cap to lose light.
Scene uneven_floor(int pixels) {
  return FloorRig{
      .lights =
          R"({"type": "point", "position": [-4, 1, -2], "intensity": 20, "range": 6, "array": {"count": [6, 1, 2], "step": [1, 0, 1]}})",
      .pixels = pixels,
      .width_m = 12}
      .scene();
}

TEST_P(Sampled, ASampleAgreesWithTheWholeFrame) {
  const Scene scene = uneven_floor(480);
  const std::vector<std::string> settings{"MaxShadingWeight=2"};
  const Value whole = study_of(device(), scene, {}, settings).report;
  const Value sample = study_of(device(), scene, 0.5, settings).report;
  ASSERT_TRUE(sample.contains("sample"));
  EXPECT_EQ(sample["size"].json(), whole["size"].json());
  const auto expect_near = [](const Estimate& estimate, double truth) {
    EXPECT_NEAR(estimate.value, truth, 2 * (estimate.high - estimate.value));
    EXPECT_LT(estimate.high - estimate.value, 0.2 * abs(truth));
  };
  expect_near(to_estimate(sample["energy_bias"]), whole["energy_bias"]["value"].number());
  expect_near(share_of(sample, "weight_cap"), share_of(whole, "weight_cap").value);
  double sum = 0;
  for (size_t i = 0; i < sample["ledger"].size(); ++i) sum += sample["ledger"][i]["value"].number();
  EXPECT_NEAR(sum, sample["energy_bias"]["value"].number(), 1e-9);
}

TEST_P(Sampled, TheModelsRangeIsWhatItsGuessesGive) {
  const Scene scene = uneven_floor(64);
  const std::vector<std::string> settings{"MinSampleWeight=0.05"};
  const Value study = study_of(device(), scene, {}, settings).report;
  const Value guess = item_of(study["model_range"]["guesses"], "setting", "lightproof.FadeWeakLights.Width");
  for (const auto& [end, side] : {std::pair{"low", "energy_bias_high"}, {"high", "energy_bias_low"}}) {
    const Value there =
        study_of(device(), scene, {}, {settings[0], "FadeWeakLights.Width=" + guess[end].json()}).report;
    const double moved = there["energy_bias"]["value"].number() - study["energy_bias"]["value"].number();
    EXPECT_NEAR(guess[side].number() - study["energy_bias"]["value"].number(), moved, 0.2 * abs(moved));
    // A guess that the user has set is taken as known.
    EXPECT_TRUE(item_of(there["model_range"]["guesses"], "setting", "lightproof.FadeWeakLights.Width").is_null());
  }
  EXPECT_LE(study["model_range"]["low"].number(), guess["energy_bias_low"].number());
  EXPECT_GE(study["model_range"]["high"].number(), guess["energy_bias_high"].number());
}

}  // namespace
}  // namespace lightproof::internal
