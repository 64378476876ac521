#include "analysis/statistics.h"

#include "core/error.h"
#include "core/parallel.h"

namespace lightproof {
namespace {

template <class Term>
double pixel_mean(const LuminancePlanes& image, const Term& term) {
  return parallel_sum(image.value.size(), term) / static_cast<double>(image.value.size());
}

// Of the mean over pixels whose errors are independent, as a path tracer's are.
Uncertainty uncertainty_from_pixels(const LuminancePlanes& image) {
  return {pixel_mean(image, [&](size_t i) { return image.variance_at(i); }) / static_cast<double>(image.value.size())};
}

// One image of unknown noise. Its blocks' departures from a plain scaling of the reference stand in for that. This
// errs on the wide side, since it takes uneven bias for noise.
Uncertainty uncertainty_from_blocks(const LuminancePlanes& reference, const LuminancePlanes& test) {
  constexpr int kMostAcross = 16;
  const Int2 size = reference.size;
  const Int2 blocks{min(size.x, kMostAcross), min(size.y, kMostAcross)};
  if (blocks.x * blocks.y < 2) return {};
  std::vector<double> residuals(static_cast<size_t>(blocks.x) * blocks.y);
  for (int y = 0; y < size.y; ++y) {
    for (int x = 0; x < size.x; ++x) {
      const size_t i = static_cast<size_t>(y) * size.x + x;
      residuals[y * blocks.y / size.y * blocks.x + x * blocks.x / size.x] +=
          test.value[i] - reference.value[i] * test.mean / reference.mean;
    }
  }
  return uncertainty_of_mean(residuals).scaled(static_cast<double>(residuals.size()) /
                                               static_cast<double>(test.value.size()));
}

Estimate energy_bias(const LuminancePlanes& reference, const LuminancePlanes& test, std::span<const double> run_means) {
  if (reference.mean == 0 && test.mean == 0) return {};
  if (reference.mean <= 0)
    throw InputError("the reference has no light in it, so errors relative to it have no meaning");
  Uncertainty of_test;
  if (run_means.size() > 1) {
    of_test = uncertainty_of_mean(run_means);
  } else {
    of_test = test.variance.empty() || !test.noise.empty() ? uncertainty_from_blocks(reference, test)
                                                           : uncertainty_from_pixels(test);
  }
  const double ratio = test.mean / reference.mean;
  // Two exact sums of floats still differ by their rounding.
  const Uncertainty rounding{square(0x1p-22 * test.mean)};
  return (of_test + uncertainty_from_pixels(reference).scaled(ratio) + rounding)
      .scaled(1 / reference.mean)
      .around(ratio - 1);
}

// The reference's error is the same in every run, so the runs' spread knows nothing of it.
Uncertainty bias_uncertainty_from_reference(const LuminancePlanes& reference, const LuminancePlanes& test) {
  const double variance = pixel_mean(reference, [&](size_t i) {
    const double own = reference.variance_at(i);
    const double bias_squared = square(test.value[i] - reference.value[i]) - test.variance[i] - own;
    return (4 * max(bias_squared, 0.0) * own + 2 * square(own)) / square(reference.error_scale(i));
  });
  return {variance / static_cast<double>(reference.value.size())};
}

// The mean square is clipped at zero only after averaging; clipping each pixel would turn noise into bias.
RmsError root_of(double mean_square, const std::optional<Uncertainty>& uncertainty) {
  const auto root = [](double x) { return sqrt(max(x, 0.0)); };
  if (!uncertainty) return {root(mean_square), {}};
  const Estimate squared = uncertainty->around(mean_square);
  return {root(mean_square), Estimate{root(squared.value), root(squared.low), root(squared.high)}};
}

}  // namespace

ErrorStatistics measure_errors(const LuminancePlanes& reference, const LuminancePlanes& test,
                               std::span<const double> run_means, const std::optional<RunSpread::Result>& spread) {
  ErrorStatistics result{.energy_bias = energy_bias(reference, test, run_means)};
  const auto relative_mean = [&](const auto& term) {
    return pixel_mean(reference, [&](size_t i) { return term(i) / reference.error_scale(i); });
  };
  const auto relative_map = [&](const auto& term) {
    std::vector<float> map(reference.value.size());
    parallel_for(map.size(), [&](size_t i) { map[i] = static_cast<float>(term(i) * rsqrt(reference.error_scale(i))); });
    return map;
  };
  const auto difference = [&](size_t i) { return test.value[i] - reference.value[i]; };
  result.bias_map = relative_map(difference);
  if (!reference.variance.empty())
    result.reference_error = sqrt(relative_mean([&](size_t i) { return reference.variance[i]; }));
  if (test.variance.empty()) return result;

  const std::vector<float>& noise = test.noise.empty() ? test.variance : test.noise;
  result.noise_map = relative_map([&](size_t i) { return sqrt(noise[i]); });
  result.relative_noise =
      root_of(relative_mean([&](size_t i) { return noise[i]; }), spread ? std::optional(spread->noise) : std::nullopt);
  result.relative_bias = root_of(
      relative_mean([&](size_t i) { return square(difference(i)) - test.variance[i] - reference.variance_at(i); }),
      spread ? std::optional(spread->bias + bias_uncertainty_from_reference(reference, test)) : std::nullopt);
  return result;
}

}  // namespace lightproof
