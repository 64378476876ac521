#include "analysis/comparison.h"

namespace lightproof {

Comparison Comparator::judge(const Device& device, const Image& test, std::span<const double> run_means,
                             DynamicRange range) const {
  Comparison result{.runs = max(static_cast<int>(run_means.size()), 1),
                    .errors = measure_errors(luminance_, LuminancePlanes(test), run_means, spread_.result()),
                    .metrics = measure_metrics(device, *reference_, luminance_, test.beauty(), range)};
  if (test.has_layer(layer::kSingleRun)) {
    result.single_run_metrics = measure_metrics(device, *reference_, luminance_, test.layer(layer::kSingleRun), range);
  }
  return result;
}

}  // namespace lightproof
