#include "analysis/comparison.h"
#include "analysis/run_average.h"
#include "support.h"

namespace lightproof {
namespace {

// A flat grey image of luminance 2, times (1 + bias + noise). `shared_noise` is the same for all of its pixels.
Image planted(Uniform& random, double bias, double noise, double shared_noise = 0, int side = 24) {
  Image image({side, side});
  const Planes<float> rgb = image.add_layer(layer::kBeauty);
  const double shared = shared_noise * random.normal();
  for (size_t i = 0; i < image.pixel_count(); ++i)
    rgb.set(i, Rgb(static_cast<float>(2 * (1 + bias + shared + noise * random.normal()))));
  return image;
}

Image noisy_reference(Uniform& random, double noise, int side = 24) {
  Image image = planted(random, 0, noise, 0, side);
  std::ranges::fill(image.add_channel(layer::kLuminanceVariance), static_cast<float>(square(2 * noise)));
  return image;
}

ErrorStatistics judge_runs(const Image& reference, int runs, const std::function<Image()>& run) {
  const LuminancePlanes truth(reference);
  RunSpread spread(truth);
  RunAverage average;
  for (int i = 0; i < runs; ++i) {
    const Image image = run();
    spread.add(image);
    average.add(image);
  }
  return measure_errors(truth, LuminancePlanes(average.image()), average.run_means(), spread.result());
}

bool holds(const Estimate& estimate, double truth) { return estimate.low <= truth && truth <= estimate.high; }
Estimate interval_of(const std::optional<RmsError>& error) {
  return error.value_or(RmsError()).interval.value_or(Estimate());
}

// Relative errors divide by r^2 + (0.1 r)^2.
const double kFlatScale = 1 / sqrt(1.01);

TEST(Statistics, RecoverAPlantedBiasUnderMuchLargerNoise) {
  Uniform random;
  const ErrorStatistics errors =
      judge_runs(noisy_reference(random, 0.02, 200), 8, [&] { return planted(random, -0.03, 0.2, 0, 200); });
  EXPECT_NEAR(errors.energy_bias.value, -0.03, 0.0015);
  EXPECT_NEAR(interval_of(errors.relative_bias).value, 0.03 * kFlatScale, 0.003);
  EXPECT_NEAR(interval_of(errors.relative_noise).value, 0.2 * kFlatScale, 0.002);
}

TEST(Statistics, IntervalsHoldAtTheirLevelEvenWhenPixelsAreCorrelated) {
  constexpr int kTrials = 600;
  Uniform random;
  std::array<double, 3> held{};
  for (int trial = 0; trial < kTrials; ++trial) {
    const ErrorStatistics errors =
        judge_runs(noisy_reference(random, 0.01), 8, [&] { return planted(random, 0.05, 0.1, 0.01); });
    held[0] += holds(errors.energy_bias, 0.05) ? 1 : 0;
    held[1] += holds(interval_of(errors.relative_bias), 0.05 * kFlatScale) ? 1 : 0;
    held[2] += holds(interval_of(errors.relative_noise), std::hypot(0.1, 0.01) * kFlatScale) ? 1 : 0;
  }
  for (const double count : held) EXPECT_NEAR(count / kTrials, 0.955, 0.03);
}

TEST(Statistics, OneImageCannotSeparateBiasFromNoise) {
  Uniform random;
  const ErrorStatistics errors =
      measure_errors(LuminancePlanes(planted(random, 0, 0)), LuminancePlanes(planted(random, -0.1, 0.05)), {}, {});
  EXPECT_FALSE(errors.relative_bias || errors.relative_noise);
  EXPECT_TRUE(holds(errors.energy_bias, -0.1));
  EXPECT_NEAR(errors.energy_bias.high - errors.energy_bias.value, 1.96 * 0.05 / 24, 0.001);
}

LP_ON_EACH_DEVICE(Flip);

TEST_P(Flip, MatchesFlipEvaluator) {
  // The expected means are flip-evaluator 1.7's, for these same patterns.
  Image reference({61, 47});
  Image test({61, 47});
  for (int i = 0; i < 61 * 47; ++i) {
    const int x = i % 61;
    const int y = i / 61;
    const Rgb color = Rgb(Vec3<int>(x % 13 + 1, y % 7 + 1, (x + y) % 5 + 1)) / 16;
    reference.add_layer(layer::kBeauty).set(i, color * (x > 40 ? 1.0f : 0.1f));
    test.add_layer(layer::kBeauty).set(i, color * (x > 42 ? 0.9f : 0.1f) + Rgb(x * y % 11 == 3 ? 0.1f : 0));
  }
  const auto mean = [&](const Image& other, DynamicRange range) {
    const std::vector<float> map = flip_map(device(), reference.size(), reference.beauty(), other.beauty(), range);
    return mean_of(std::vector<double>(map.begin(), map.end()));
  };
  EXPECT_NEAR(mean(test, DynamicRange::kLow), 0.173118, 1e-4);
  EXPECT_NEAR(mean(test, DynamicRange::kHigh), 0.238693, 1e-4);
  EXPECT_EQ(mean(reference, DynamicRange::kHigh), 0);
}

}  // namespace
}  // namespace lightproof
