#include "analysis/timeline.h"

#include "support.h"

namespace lightproof::internal {
namespace {

Signal signal_of(const std::function<double()>& value) {
  std::vector<float> values(size_t{64} * 64);
  std::ranges::generate(values, [&] { return static_cast<float>(value()); });
  Moments moments;
  moments.add(values);
  return moments.signal({64, 64});
}

TEST(Timeline, AnExponentialLagRecoversWhenATenthIsLeft) {
  for (const double keep : {0.5, 11.0 / 12}) {
    Timeline timeline;
    double shown = 1;
    for (int frame = 0; frame < 140; ++frame) {
      const double truth = frame < 10 ? 1 : 2;
      shown = mix(truth, shown, keep);
      timeline.add(signal_of([&] { return truth; }), signal_of([&] { return shown; }), frame == 10);
    }
    const OverTime result = timeline.result();
    ASSERT_EQ(result.recoveries.size(), 2);
    EXPECT_EQ(result.recoveries[0].frames, 0);
    EXPECT_EQ(result.recoveries[1].last_frame, 10);
    EXPECT_EQ(result.recoveries[1].frames, std::ceil(std::log(0.1) / std::log(keep)));
    EXPECT_NEAR(result.frames[10].errors.value_or(ErrorStatistics()).energy_bias.value, -keep / 2, 1e-6);
  }
}

TEST(Timeline, GivesNoRecoveryWhileTheErrorIsStillFalling) {
  Timeline timeline;
  for (int frame = 0; frame < 16; ++frame)
    timeline.add(signal_of([] { return 1; }), signal_of([&] { return 1 + std::pow(0.97, frame); }), false);
  EXPECT_FALSE(timeline.result().recoveries.at(0).frames);
}

TEST(Timeline, AnErrorThatAChangeRaisesForGoodIsNoRecovery) {
  Timeline timeline;
  for (int frame = 0; frame < 24; ++frame)
    timeline.add(signal_of([&] { return frame < 4 ? 4 : 1; }), signal_of([] { return 4; }), frame == 4);
  EXPECT_TRUE(timeline.result().recoveries.at(1).was_watched);
  EXPECT_FALSE(timeline.result().recoveries.at(1).frames);
}

TEST(Timeline, TheTruthsOwnFreshNoiseIsNoFlicker) {
  Uniform random;
  Timeline timeline;
  for (int frame = 0; frame < 8; ++frame) {
    Signal truth = signal_of([&] { return 1 + 0.05 * random.normal(); });
    truth.variance.assign(truth.value.size(), square(0.05f));
    timeline.add(truth, signal_of([] { return 1; }), false, true);
  }
  EXPECT_LT(timeline.result().flicker.value_or(1), 0.02);
}

TEST(Timeline, FlickerIsTheNoiseThatChangesAndNotTheBiasOrTheTruth) {
  Uniform random;
  Timeline noisy;
  Timeline offset;
  for (int frame = 0; frame < 8; ++frame) {
    noisy.add(signal_of([] { return 1; }), signal_of([&] { return 0.5 + 0.1 * random.normal(); }), false);
    offset.add(signal_of([&] { return 1 + frame; }), signal_of([&] { return 0.5 + frame; }), true);
  }
  EXPECT_NEAR(noisy.result().flicker.value_or(0), 0.1 * sqrt(2 / 1.01), 0.003);
  EXPECT_NEAR(noisy.result().typical_flicker.value_or(Quantiles()).median, 0.1 * std::numbers::sqrt2 * 0.6745, 0.003);
  EXPECT_EQ(offset.result().flicker, 0.0);
}

}  // namespace
}  // namespace lightproof::internal
