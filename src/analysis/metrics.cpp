#include "analysis/metrics.h"

#include <fmt/format.h>

#include "analysis/ssim.h"
#include "core/error.h"
#include "core/parallel.h"

namespace lightproof::internal {

Metrics measure_metrics(const Device& device, const Image& reference, const Signal& reference_luminance,
                        const Planes<const float>& test, std::optional<double> ev100) {
  const Planes<const float> truth = reference.beauty();
  const Int2 size = reference.size();
  const auto mean = [&](const auto& term) {
    return parallel_sum(reference.pixel_count(), term) / static_cast<double>(reference.pixel_count());
  };
  const auto difference = [&](size_t i) { return Double3(test[i]) - Double3(truth[i]); };
  const auto average = [](const Double3& v) { return (v.x + v.y + v.z) / 3; };
  const Double3 smape_floor(max(0.01 * reference_luminance.mean, 1e-60));

  const Image shown_truth = to_display(size, truth, ev100);
  const Image shown_test = to_display(size, test, ev100);
  const double shown_mse = mean([a = shown_truth.beauty(), b = shown_test.beauty()](size_t i) {
    return length_squared(Double3(a[i]) - Double3(b[i])) / 3;
  });
  const std::string shown = ev100 ? fmt::format("tone-mapped at EV100 {:g}", *ev100) : "as stored";

  Metrics metrics{.flip_map = flip_map(device, size, truth, test, ev100 ? DynamicRange::kHigh : DynamicRange::kLow)};
  metrics.figures = {
      {"mse", mean([&](size_t i) { return length_squared(difference(i)) / 3; }), "mean (t - r)^2, over R, G and B"},
      {"rel_mse", mean([&](size_t i) {
         return square(luminance(difference(i))) / relative_error_scale(luminance(truth[i]), reference_luminance.mean);
       }),
       "mean (t - r)^2 / (r^2 + (0.1 mean r)^2), in luminance; mean r is without emission"},
      {"mae", mean([&](size_t i) { return average(abs(difference(i))); }), "mean |t - r|, over R, G and B"},
      {"smape", mean([&](size_t i) {
         return average(abs(difference(i)) / (abs(Double3(test[i])) + abs(Double3(truth[i])) + smape_floor));
       }),
       "mean |t - r| / (|t| + |r| + 0.01 mean luminance of r), over R, G and B"},
      {"psnr", -10 * std::log10(shown_mse), "-10 log10 mean (t - r)^2 in dB, of sRGB values from 0 to 1, " + shown},
      {"ssim", mean_ssim(size, luminance_component().values(shown_truth), luminance_component().values(shown_test)),
       "mean SSIM in 11x11 Gaussian windows, of those values' luma"},
      {"flip", mean_of(metrics.flip_map), fmt::format("mean {}-FLIP, at 67 pixels a degree", ev100 ? "HDR" : "LDR")}};
  for (const Metric& metric : metrics.figures) {
    if (std::isnan(metric.value)) throw InputError(fmt::format("the images' values are too large for {}", metric.name));
  }
  return metrics;
}

}  // namespace lightproof::internal
