#include "analysis/typical.h"

#include "analysis/deconvolution.h"

namespace lightproof::internal {
namespace {

// Returns the relative variance at each scattered pixel, averaged over the lit pixels of its 3x3 neighbourhood. A
// pixel's own few runs would put the median too low and the worst twentieth too high, the more so the fewer they are.
std::vector<float> smoothed_variance(const Signal& reference, const LitPixels& lit, std::span<const float> variance) {
  if (variance.empty()) return std::vector<float>(lit.scatter().size());
  const auto own = [&](size_t i) { return variance[i] / square<double>(reference.value[i]); };
  // Without a cap, each wild pixel would spread to nine.
  std::vector<float> unsmoothed = gather(lit.scatter(), own);
  const double cap = 6 * quantile(unsmoothed, 0.95);
  const Int2 size = reference.size;
  return gather(lit.scatter(), [&](int pixel) {
    double sum = 0;
    double count = 0;
    for (int y = max(pixel / size.x - 1, 0); y <= min(pixel / size.x + 1, size.y - 1); ++y) {
      for (int x = max(pixel % size.x - 1, 0); x <= min(pixel % size.x + 1, size.x - 1); ++x) {
        if (!lit.has(y * size.x + x)) continue;
        sum += min(own(y * size.x + x), cap);
        ++count;
      }
    }
    return sum / count;
  });
}

}  // namespace

// The deconvolution takes noise to be Gaussian. Skewed noise misleads it by up to half a standard error, in quadrature.
Estimate bias_range(double bias, double standard_error) {
  const double doubt = square(standard_error / 2);
  return {bias, sqrt(max(square(bias) - doubt, 0.0)), sqrt(square(bias) + doubt)};
}

PixelErrors measure_pixels(const Signal& reference, const Signal& test, std::span<const uint32_t> region) {
  const LitPixels lit(reference, region);
  const size_t count = lit.scatter().size();
  if (count == 0) return {};
  const std::vector<float> of_reference = smoothed_variance(reference, lit, reference.variance);
  const std::vector<float> of_mean = smoothed_variance(reference, lit, test.variance);
  const std::vector<float> of_run = test.noise.empty() ? of_mean : smoothed_variance(reference, lit, test.noise);
  const std::vector<float> errors =
      parallel_map(count, [&](size_t i) { return safe_sqrt(of_mean[i] + of_reference[i]); });
  const std::vector<float> bias = deconvolve_sizes(
      gather(lit.scatter(), [&](size_t i) { return double{test.value[i]} / reference.value[i] - 1; }), errors);
  return {{lit.scatter().begin(), lit.scatter().end()},
          parallel_map(count, [&](size_t i) { return safe_sqrt(square(bias[i]) + of_run[i]); }),
          bias,
          parallel_map(count, [&](size_t i) { return safe_sqrt(of_run[i]); }),
          errors};
}

std::optional<TypicalErrors> measure_typical(const Signal& reference, const Signal& test,
                                             std::span<const uint32_t> region) {
  const PixelErrors each = measure_pixels(reference, test, region);
  if (each.pixels.empty()) return {};
  if (test.variance.empty()) return TypicalErrors{quantiles_of(each.error)};
  return TypicalErrors{quantiles_of(each.error), quantiles_of(each.bias), quantiles_of(each.noise),
                       quantiles_of(each.standard_error)};
}

}  // namespace lightproof::internal
