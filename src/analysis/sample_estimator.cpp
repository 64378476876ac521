#include "analysis/sample_estimator.h"

#include <algorithm>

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

SampleEstimator::Means SampleEstimator::means_in(const Viewport& part, std::span<const float> image,
                                                 std::span<const float> overview, int margin) const {
  LP_ASSERT(image.size() == part.image_pixel_count() && overview.size() == sample_->overview.image_pixel_count());
  Means means;
  for (int i = 0; i < std::ssize(part.windows); ++i) {
    const Int2 place = Int2{i % Viewport::kWindowsAcross, i / Viewport::kWindowsAcross} * kWindowSide;
    means.fine.push_back(mean_in_window(image, {.size = part.image_size()}, place, margin));
    means.coarse.push_back(mean_in_window(overview, sample_->overview, part.windows[i], margin));
  }
  return means;
}

std::vector<double> SampleEstimator::corrections(const SampledPlane& plane) const {
  const Means means = means_in(sample_->windows, plane.windows, plane.overview);
  std::vector<double> differences(means.fine.size());
  for (size_t i = 0; i < differences.size(); ++i)
    differences[i] = sample_->risks[sample_->drawn[i]] < 0 ? 0 : means.fine[i] - means.coarse[i];
  return differences;
}

double SampleEstimator::whole_mean(const SampledPlane& plane) const {
  const Means highlights = means_in(sample_->highlights, plane.highlights, plane.overview);
  return mean_of(plane.overview) + mean_of(corrections(plane)) +
         highlights_share() * (mean_of(highlights.fine) - mean_of(highlights.coarse));
}

Estimate SampleEstimator::share(const SampledPlane& part, const SampledPlane& light,
                                const Estimate& in_highlights) const {
  const double whole_light = whole_mean(light);
  if (whole_light <= 0) return {0, -1, 1};
  const double ratio = whole_mean(part) / whole_light;
  std::vector<double> residuals = corrections(part);
  std::ranges::transform(residuals, corrections(light), residuals.begin(),
                         [&](double own, double of_light) { return own - ratio * of_light; });

  // The windows understate the spread if they have missed the riskier parts of the frame.
  const auto squared_risk = [&](size_t place) { return square(max(sample_->risks[place], 0.0)); };
  const double in_frame =
      parallel_sum(sample_->risks.size(), squared_risk) / static_cast<double>(sample_->risks.size());
  const double in_windows = parallel_sum(residuals.size(), [&](size_t i) { return squared_risk(sample_->drawn[i]); }) /
                            static_cast<double>(residuals.size());
  const double for_missed_risk = in_windows > 0 ? sqrt(max(in_frame / in_windows, 1.0)) : 1;
  const Uncertainty of_highlights{
      square((in_highlights.high - in_highlights.value) / 2 * mean_of(light.highlights) * highlights_share())};
  const Uncertainty rounding{square(0x1p-22 * whole_light)};
  return (uncertainty_from_windows(residuals).scaled(for_missed_risk) + of_highlights + rounding)
      .scaled(1 / whole_light)
      .around(ratio);
}

Estimate SampleEstimator::energy_bias(const SampledPlane& test, const SampledPlane& truth,
                                      const Estimate& in_highlights) const {
  const Estimate ratio = share(test, truth, in_highlights);
  return {max(ratio.value - 1, -1.0), max(ratio.low - 1, -1.0), ratio.high - 1};
}

Estimate SampleEstimator::perceived_mean(const SampledPlane& map) const {
  constexpr int kMargin = 8;
  const Means means = means_in(sample_->windows, map.windows, map.overview, kMargin);
  std::vector<double> residuals(means.fine.size());
  std::ranges::transform(means.fine, means.coarse, residuals.begin(), std::minus());
  const Uncertainty of_missed = of_a_missed_cluster(residuals.size()).scaled(std::ranges::max(map.overview));
  const Estimate mean =
      (uncertainty_from_windows(residuals) + of_missed).around(mean_of(map.overview) + mean_of(residuals));
  return {clamp(mean.value, 0.0, 1.0), clamp(mean.low, 0.0, 1.0), clamp(mean.high, 0.0, 1.0)};
}

double SampleEstimator::relative_mismatch(const SampledPlane& part) const {
  const Means means = means_in(sample_->windows, part.windows, part.overview);
  double difference = 0;
  double size = 0;
  for (size_t i = 0; i < means.fine.size(); ++i) {
    difference += square(means.fine[i] - means.coarse[i]);
    size += max(square(means.fine[i]), square(means.coarse[i]));
  }
  return size > 0 ? sqrt(difference / size) : 1;
}

}  // namespace lightproof::internal
