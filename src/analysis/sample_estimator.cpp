#include "analysis/sample_estimator.h"

#include <algorithm>

#include "analysis/sample_design.h"
#include "core/parallel.h"

namespace lightproof::internal {
namespace {

// Where a few windows make most of the spread, it is known only as well as a few windows tell it (Satterthwaite 1946).
Uncertainty uncertainty_from_windows(std::span<const double> residuals) {
  Uncertainty uncertainty = uncertainty_of_mean(residuals);
  const double mean = mean_of(residuals);
  const auto count = static_cast<double>(residuals.size());
  double squares = 0;
  double fourths = 0;
  for (const double residual : residuals) {
    squares += square(residual - mean);
    fourths += square(square(residual - mean));
  }
  if (fourths == 0) return uncertainty;
  const double kurtosis = count * fourths / square(squares);
  uncertainty.degrees_of_freedom = min(uncertainty.degrees_of_freedom, 2 * count / max(kurtosis - 1, 1.0));
  return uncertainty;
}

}  // namespace

SampleEstimator::SampleEstimator(Viewport sample, int overview_stride)
    : sample_(std::move(sample)), coarse_(sample_.coarser(overview_stride)) {
  LP_ASSERT(sample_.windows.size() > 1);
}

SampleEstimator::Means SampleEstimator::means_of(SampledPlane plane, int margin) const {
  LP_ASSERT(plane.windows.size() == sample_.image_pixel_count() &&
            plane.overview.size() == coarse_.image_pixel_count());
  const Viewport image{.size = sample_.image_size()};
  Means means;
  for (int i = 0; i < std::ssize(sample_.windows); ++i) {
    const Int2 place = Int2{i % Viewport::kWindowsAcross, i / Viewport::kWindowsAcross} * kWindowSide;
    means.fine.push_back(mean_in_window(plane.windows, image, place, margin));
    means.coarse.push_back(mean_in_window(plane.overview, coarse_, sample_.windows[i], margin));
  }
  means.whole = mean_of(plane.overview) + mean_of(means.fine) - mean_of(means.coarse);
  return means;
}

Estimate SampleEstimator::share(SampledPlane part, SampledPlane light) const {
  const Means parts = means_of(part);
  const Means lights = means_of(light);
  // A highlight that the overview overrates could take the estimate of all the light to nothing.
  const double whole_light = max(lights.whole, 0.25 * mean_of(light.overview));
  if (whole_light <= 0) return {};
  const double ratio = parts.whole / whole_light;
  std::vector<double> residuals;
  double light_squared = 0;
  for (size_t i = 0; i < parts.fine.size(); ++i) {
    residuals.push_back(parts.fine[i] - parts.coarse[i] - ratio * (lights.fine[i] - lights.coarse[i]));
    light_squared += square(lights.coarse[i]) / static_cast<double>(parts.fine.size());
  }
  // Residuals grow with the light, so the windows understate them if they missed the frame's brightest parts.
  const std::vector<Int2> corners = all_windows(sample_.size);
  double all_light_squared = 0;
  for (const Int2 corner : corners)
    all_light_squared += square(mean_in_window(light.overview, coarse_, corner)) / static_cast<double>(corners.size());
  const double for_missed_light = light_squared > 0 ? sqrt(max(all_light_squared / light_squared, 1.0)) : 1;
  const Uncertainty rounding{square(0x1p-22)};
  return (uncertainty_from_windows(residuals).scaled(for_missed_light / whole_light) + rounding).around(ratio);
}

Estimate SampleEstimator::energy_bias(SampledPlane test, SampledPlane truth) const {
  const auto less = [](std::span<const float> a, std::span<const float> b) {
    return parallel_map(a.size(), [&](size_t i) { return a[i] - b[i]; });
  };
  return share({less(test.windows, truth.windows), less(test.overview, truth.overview)}, truth);
}

Estimate SampleEstimator::perceived_mean(SampledPlane map) const {
  constexpr int kMargin = 8;
  const Means means = means_of(map, kMargin);
  std::vector<double> residuals(means.fine.size());
  std::ranges::transform(means.fine, means.coarse, residuals.begin(), std::minus());
  const Estimate mean = uncertainty_from_windows(residuals).around(means.whole);
  return {clamp(mean.value, 0.0, 1.0), clamp(mean.low, 0.0, 1.0), clamp(mean.high, 0.0, 1.0)};
}

double SampleEstimator::relative_mismatch(SampledPlane part) const {
  const Means means = means_of(part);
  double difference = 0;
  double size = 0;
  for (size_t i = 0; i < means.fine.size(); ++i) {
    difference += square(means.fine[i] - means.coarse[i]);
    size += max(square(means.fine[i]), square(means.coarse[i]));
  }
  return size > 0 ? sqrt(difference / size) : 1;
}

}  // namespace lightproof::internal
