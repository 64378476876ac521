#include "analysis/comparison.h"
#include "analysis/significance.h"
#include "core/run_average.h"
#include "rigs.h"

namespace lightproof::internal {
namespace {

// Returns a flat grey image of luminance 2, times (1 + bias + noise). `shared_noise` is the same for all of its pixels.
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
  const Signal truth(reference);
  RunSpread spread(truth);
  Moments average;
  for (int i = 0; i < runs; ++i) {
    const Signal signal(run());
    spread.add(signal.value);
    average.add(signal.value);
  }
  return measure_errors(truth, average.signal(truth.size), spread.result());
}

Comparison compare_runs(const Image& reference, int runs, const std::function<Image()>& run,
                        std::vector<Region> regions = {}) {
  Comparator comparator(reference, std::move(regions));
  RunAverage average;
  Image image;
  for (int i = 0; i < runs; ++i) {
    image = run();
    comparator.add_run(image);
    average.add(image);
  }
  return comparator.judge(cpu(), average.finish(image), 0);
}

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
  EXPECT_NEAR(errors.relative_error, std::hypot(0.03, 0.2) * kFlatScale, 0.002);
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
  const Signal truth(planted(random, 0, 0));
  const ErrorStatistics errors = measure_errors(truth, Signal(planted(random, -0.1, 0.05)));
  EXPECT_FALSE(errors.relative_bias || errors.relative_noise);
  EXPECT_TRUE(holds(errors.energy_bias, -0.1));
  EXPECT_NEAR(errors.energy_bias.high - errors.energy_bias.value, 1.96 * 0.05 / 24, 0.001);
}

void expect_slice(const std::vector<Slice>& slices, const std::string& name, double bias, double noise) {
  const auto slice = std::ranges::find(slices, name, &Slice::name);
  ASSERT_NE(slice, slices.end()) << name;
  const ErrorStatistics errors = slice->errors.value_or(ErrorStatistics());
  EXPECT_NEAR(errors.energy_bias.value, bias, 0.002) << name;
  EXPECT_NEAR(bias_of(errors), abs(bias) * kFlatScale, 0.005) << name;
  EXPECT_NEAR(noise_of(errors), noise * kFlatScale, 0.002) << name;
}

TEST(Statistics, EachLobeAndColourKeepsItsOwnBiasAndNoise) {
  Uniform random;
  const auto lobes = [&](const Rgb& diffuse, double specular_noise) {
    Image image({64, 64});
    const auto [sum, first, second] =
        std::array{image.add_layer(""), image.add_layer("diffuse"), image.add_layer("specular")};
    for (size_t i = 0; i < image.pixel_count(); ++i) {
      first.set(i, diffuse);
      second.set(i, Rgb(static_cast<float>(1 + specular_noise * random.normal())));
      sum.set(i, first[i] + second[i]);
    }
    return image;
  };
  const Comparison result = compare_runs(lobes(Rgb(3), 0), 16, [&] { return lobes({2, 3, 3.4f}, 0.08); });
  expect_slice(result.channels, "red", -0.25, 0.02);
  expect_slice(result.channels, "green", 0, 0.02);
  expect_slice(result.channels, "blue", 0.1, 0.02);
  expect_slice(result.lobes, "diffuse", (-0.2126 + 0.4 * 0.0722) / 3, 0);
  EXPECT_NEAR(noise_of(result.lobes.at(1).errors.value_or(ErrorStatistics())), 0.08 * kFlatScale, 0.002);
  EXPECT_NEAR(result.lobes.at(1).share_of_light, 0.25, 1e-6);
}

// Returns an image whose top quarter is too dark.
Image partly_biased(Uniform& random, int side, double shared_noise) {
  Image image = planted(random, 0, 0.05, shared_noise, side);
  const Planes<float> rgb = image.add_layer(layer::kBeauty);
  for (size_t i = 0; i < image.pixel_count() / 4; ++i) rgb.set(i, image.beauty()[i] - Rgb(0.2f));
  return image;
}

Region rows(const std::string& name, uint32_t first, uint32_t end) {
  Region region{name};
  for (uint32_t i = first; i < end; ++i) region.pixels.push_back(i);
  return region;
}

TEST(Statistics, ARegionsIntervalComesFromItsRuns) {
  constexpr int kTrials = 300;
  Uniform random;
  std::array<double, 2> held{};
  for (int trial = 0; trial < kTrials; ++trial) {
    const Comparison result =
        compare_runs(planted(random, 0, 0, 0, 8), 6, [&] { return partly_biased(random, 8, 0.05); },
                     {rows("top", 0, 16), rows("rest", 16, 64)});
    held[0] += holds(result.regions[0].errors.value_or(ErrorStatistics()).energy_bias, -0.1) ? 1 : 0;
    held[1] += holds(result.regions[1].errors.value_or(ErrorStatistics()).energy_bias, 0) ? 1 : 0;
  }
  for (const double count : held) EXPECT_NEAR(count / kTrials, 0.95, 0.035);
}

TEST(Significance, FindsAPlantedBiasWithFewFalseDiscoveries) {
  Uniform random;
  const Comparison result =
      compare_runs(planted(random, 0, 0, 0, 128), 16, [&] { return partly_biased(random, 128, 0); });
  const std::span<const float> flags = result.maps.channel(map_channel::kSignificant);
  const size_t biased = flags.size() / 4;
  EXPECT_LT(mean_of(flags.first(biased)), -0.95);
  const auto false_ones = std::ranges::count_if(flags.subspan(biased), [](float flag) { return flag != 0; });
  EXPECT_LT(static_cast<double>(false_ones) / static_cast<double>(biased + false_ones), kFalseDiscoveryRate);
}

TEST(Significance, SeldomFlagsAnUnbiasedEstimatorEvenOfRareBrightSamples) {
  constexpr int kTrials = 100;
  Uniform random;
  const Signal truth(planted(random, 0, 0, 0, 32));
  for (const float chance : {0.5f, 0.05f}) {
    int flagged = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      Moments runs;
      std::vector<float> run(truth.value.size());
      for (int k = 0; k < 16; ++k) {
        std::ranges::generate(run, [&] { return random() < chance ? 2 / chance : 0; });
        runs.add(run);
      }
      flagged += std::ranges::any_of(significant_bias(truth, runs.signal(truth.size), 15),
                                     [](float flag) { return flag != 0; })
                     ? 1
                     : 0;
    }
    EXPECT_LE(flagged, kFalseDiscoveryRate * kTrials) << chance;
  }
}

TEST(Significance, SeldomFlagsUnbiasedMegaLights) {
  constexpr int kTrials = 20;
  const Scene scene = load_scene("scenes/effects/behind-wall.json", Int2{48, 27});
  const Image truth = direct(cpu(), scene).image;
  int flagged = 0;
  for (int seed = 0; seed < kTrials; ++seed)
    flagged += Comparator(truth)
                           .judge(cpu(), megalights_rig("unbiased", {}, 2, 16, seed).run(cpu(), scene).image, 0)
                           .significant_share > 0.0
                   ? 1
                   : 0;
  EXPECT_LE(flagged, kFalseDiscoveryRate * kTrials);
}

}  // namespace
}  // namespace lightproof::internal
