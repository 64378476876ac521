#include "analysis/metrics.h"

#include "core/parallel.h"

namespace lightproof {

std::vector<Metric> measure_metrics(const Device& device, const Image& reference,
                                    const LuminancePlanes& reference_luminance, const Planes<const float>& test,
                                    DynamicRange range) {
  const Planes<const float> truth = reference.beauty();
  const auto mean = [&](const auto& term) {
    return parallel_sum(reference.pixel_count(), term) / static_cast<double>(reference.pixel_count());
  };
  const auto difference = [&](size_t i) { return Double3(test[i]) - Double3(truth[i]); };
  const std::vector<float> flip = flip_map(device, reference.size(), truth, test, range);
  return {
      {"mse", mean([&](size_t i) { return length_squared(difference(i)) / 3; }), "mean (t - r)^2, over R, G and B"},
      {"rel_mse", mean([&](size_t i) { return square(luminance(difference(i))) / reference_luminance.error_scale(i); }),
       "mean (t - r)^2 / (r^2 + (0.1 mean r)^2), in luminance"},
      {"mae", mean([&](size_t i) { return dot(abs(difference(i)), Double3(1.0 / 3)); }),
       "mean |t - r|, over R, G and B"},
      {"flip", mean([&](size_t i) { return flip[i]; }),
       range == DynamicRange::kHigh ? "mean HDR-FLIP, at 67 pixels a degree" : "mean LDR-FLIP, at 67 pixels a degree"}};
}

}  // namespace lightproof
