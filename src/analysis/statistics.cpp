#include "analysis/statistics.h"

#include "core/error.h"

namespace lightproof::internal {
namespace {

// For one image of unknown noise, its blocks' departures from a plain scaling of the shape stand in for the noise. This
// errs on the wide side, since it takes uneven bias for noise.
Uncertainty uncertainty_from_blocks(const Signal& signal, const Signal& shape) {
  constexpr int kMostAcross = 16;
  const Int2 size = shape.size;
  const Int2 blocks{min(size.x, kMostAcross), min(size.y, kMostAcross)};
  if (blocks.x * blocks.y < 2) return {};
  const double scale = shape.mean == 0 ? 0 : signal.mean / shape.mean;
  std::vector<double> residuals(static_cast<size_t>(blocks.x) * blocks.y);
  parallel_for(residuals.size(), [&](size_t block) {
    const auto edge = [](size_t index, size_t length, size_t count) { return (index * length + count - 1) / count; };
    const size_t row = block / blocks.x;
    const size_t column = block % blocks.x;
    const size_t first_x = edge(column, size.x, blocks.x);
    const size_t end_x = edge(column + 1, size.x, blocks.x);
    double sum = 0;
    for (size_t y = edge(row, size.y, blocks.y); y < edge(row + 1, size.y, blocks.y); ++y) {
      for (size_t i = y * size.x + first_x; i < y * size.x + end_x; ++i)
        sum += signal.value[i] - shape.value[i] * scale;
    }
    residuals[block] = sum;
  });
  return uncertainty_of_mean(residuals).scaled(static_cast<double>(residuals.size()) /
                                               static_cast<double>(signal.value.size()));
}

Estimate energy_bias(const Signal& reference, const Signal& test) {
  // A history that fades never quite reaches zero.
  if (reference.mean == 0 && abs(test.mean) < 1e-20) return {};
  if (reference.mean <= 0)
    throw InputError("the reference has no light in it and the other image has, so relative errors have no meaning");
  const double ratio = test.mean / reference.mean;
  // Two exact sums of floats still differ by their rounding.
  const Uncertainty rounding{square(0x1p-22 * test.mean)};
  return (uncertainty_of_total(test, reference) + uncertainty_from_pixels(reference).scaled(ratio) + rounding)
      .scaled(1 / reference.mean)
      .around(ratio - 1);
}

double squared_difference(const Signal& reference, const Signal& test, size_t pixel) {
  return square(static_cast<double>(test.value[pixel]) - reference.value[pixel]);
}

// The reference's error is the same in every run, so the runs' spread knows nothing of it.
Uncertainty bias_uncertainty_from_reference(const Signal& reference, const Signal& test) {
  const double variance = relative_mean(reference, [&](size_t i) {
    const double own = reference.variance_at(i);
    const double bias_squared = squared_difference(reference, test, i) - test.variance[i] - own;
    return (4 * max(bias_squared, 0.0) * own + 2 * square(own)) / reference.error_scale(i);
  });
  return {variance / static_cast<double>(reference.value.size())};
}

RmsError root_of(double mean_square, const std::optional<Uncertainty>& uncertainty) {
  const auto root = root_of_mean_square;
  if (!uncertainty) return {root(mean_square), {}};
  const Estimate squared = uncertainty->around(mean_square);
  return {root(mean_square), Estimate{root(squared.value), root(squared.low), root(squared.high)}};
}

}  // namespace

Uncertainty uncertainty_from_pixels(const Signal& reference) {
  return {reference.variance.empty() ? 0 : mean_of(reference.variance) / static_cast<double>(reference.value.size())};
}

Uncertainty uncertainty_of_total(const Signal& signal, const Signal& shape) {
  if (signal.run_means.size() > 1) return uncertainty_of_mean(signal.run_means);
  const bool is_path_traced = !signal.variance.empty() && signal.noise.empty();
  return is_path_traced ? uncertainty_from_pixels(signal) : uncertainty_from_blocks(signal, shape);
}

ErrorStatistics measure_errors(const Signal& reference, const Signal& test,
                               const std::optional<RunSpread::Result>& spread) {
  LP_ASSERT(reference.value.size() == test.value.size());
  ErrorStatistics result{.energy_bias = energy_bias(reference, test)};
  const double of_reference = relative_mean(reference, [&](size_t i) { return reference.variance_at(i); });
  if (!reference.variance.empty()) result.reference_error = sqrt(of_reference);
  const double bias_squared =
      relative_mean(reference, [&](size_t i) { return squared_difference(reference, test, i) - test.variance_at(i); }) -
      of_reference;
  result.relative_error = root_of_mean_square(bias_squared);
  if (test.variance.empty()) return result;

  const std::vector<float>& noise = test.noise.empty() ? test.variance : test.noise;
  const double noise_squared = relative_mean(reference, [&](size_t i) { return noise[i]; });
  result.relative_error = root_of_mean_square(bias_squared + noise_squared);
  result.relative_noise = root_of(noise_squared, spread ? std::optional(spread->noise) : std::nullopt);
  result.relative_bias =
      root_of(bias_squared,
              spread ? std::optional(spread->bias + bias_uncertainty_from_reference(reference, test)) : std::nullopt);
  return result;
}

ErrorStatistics measure_all_errors(const Signal& reference, const Signal& test,
                                   const std::optional<RunSpread::Result>& spread) {
  ErrorStatistics result = measure_errors(reference, test, spread);
  result.typical = measure_typical(reference, test);
  return result;
}

}  // namespace lightproof::internal
