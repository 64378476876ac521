#include "analysis/timeline.h"

#include <algorithm>

namespace lightproof::internal {
namespace {

double median_of(std::vector<double> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

// `errors` starts at the change's last frame, and runs for as long as the truth then holds still. One bright sample can
// double a frame's error, so this goes by medians.
void measure_recovery(std::span<const double> errors, Recovery& recovery) {
  constexpr size_t kLeastFrames = 8;
  constexpr size_t kFramesToPeak = 3;
  const auto peak = std::ranges::max_element(errors.first(std::min(errors.size(), kFramesToPeak)));
  recovery.peak_error = *peak;
  recovery.was_watched = errors.size() >= kLeastFrames;
  if (!recovery.was_watched) return;
  const std::span<const double> tail = errors.last(errors.size() / 4 + 1);
  const double settled = median_of({tail.begin(), tail.end()});
  // The error goes on wavering once it has settled.
  std::vector<double> steps;
  for (size_t i = 1; i < tail.size(); ++i) steps.push_back(abs(tail[i] - tail[i - 1]));
  const double enough = settled + max(0.1 * (*peak - settled), median_of(steps));
  const auto recovered = *peak <= enough
                             ? errors.begin()
                             : std::find_if(peak, errors.end(), [&](double error) { return error <= enough; });
  // An error that gets there only late may be still on its way down.
  if (recovered - errors.begin() > std::ssize(errors) * 5 / 8) return;
  recovery.settled_error = settled;
  // An error that the change raised, and that never came down, is no recovery.
  const bool stayed_high = settled > 2 * recovery.error_before.value_or(HUGE_VAL) + 0.02 && settled > 0.9 * *peak;
  if (!stayed_high) recovery.frames = static_cast<int>(recovered - errors.begin());
}

// The reference's own `variance` is subtracted as it would be if the changes were Gaussian.
template <class Change, class Variance>
Quantiles typical_change(const Signal& truth, const Change& change, const Variance& variance) {
  const LitPixels lit(truth);
  const Quantiles size = quantiles_of(gather(lit.scatter(), [&](size_t i) { return abs(change(i)) / truth.value[i]; }));
  const double noise =
      quantiles_of(gather(lit.scatter(), [&](size_t i) { return std::sqrt(variance(i)) / truth.value[i]; })).median;
  return {root_of_mean_square(square(size.median) - square(0.6745 * noise)),
          root_of_mean_square(square(size.p95) - square(1.96 * noise))};
}

}  // namespace

void Timeline::add(const Signal& truth, const Signal& test, bool truth_changed, bool noise_is_fresh) {
  FrameErrors frame{.truth_changed = truth_changed};
  // A frame in which every light is off has nothing for its errors to be relative to.
  if (truth.mean > 0) frame.errors = measure_errors(truth, test);
  std::vector<float> error = parallel_map(truth.value.size(), [&](size_t i) { return test.value[i] - truth.value[i]; });
  if (error.size() == last_error_.size() && truth.mean > 0) {
    const auto truths_noise = [&](size_t i) {
      return noise_is_fresh ? truth.variance_at(i) + (last_variance_.empty() ? 0 : last_variance_[i]) : 0;
    };
    frame.flicker = root_of_mean_square(
        relative_mean(truth, [&](size_t i) { return square<double>(error[i] - last_error_[i]) - truths_noise(i); }));
    frame.typical_flicker = typical_change(truth, [&](size_t i) { return error[i] - last_error_[i]; }, truths_noise);
  }
  last_error_ = std::move(error);
  last_variance_ = truth.variance;
  frames_.push_back(frame);
}

OverTime Timeline::result() const {
  OverTime result{frames_};
  std::vector<double> errors;
  std::vector<double> squared_flicker;
  Quantiles sums;
  for (const FrameErrors& frame : frames_) {
    if (frame.flicker && frame.typical_flicker && 2 * errors.size() >= frames_.size()) {
      squared_flicker.push_back(square(*frame.flicker));
      sums = {sums.median + frame.typical_flicker->median, sums.p95 + frame.typical_flicker->p95};
    }
    errors.push_back(frame.errors.value_or(ErrorStatistics()).relative_error);
  }
  if (const auto judged = static_cast<double>(squared_flicker.size()); judged > 0) {
    result.flicker = sqrt(mean_of(squared_flicker));
    result.typical_flicker = {sums.median / judged, sums.p95 / judged};
  }

  const auto count = static_cast<int>(frames_.size());
  for (int first = 0; first < count;) {
    int last = first;
    while (last + 1 < count && frames_[last + 1].truth_changed) ++last;
    int next = last + 1;
    while (next < count && !frames_[next].truth_changed) ++next;
    Recovery& recovery = result.recoveries.emplace_back(first, last);
    if (first > 0 && frames_[first - 1].errors) recovery.error_before = errors[first - 1];
    if (frames_[last].errors) measure_recovery(std::span(errors).subspan(last, next - last), recovery);
    first = next;
  }
  return result;
}

bool differ_visibly(const Signal& a, const Signal& b) {
  constexpr int kSide = 16;
  constexpr double kVisible = 0.03;
  if (a.size != b.size) return true;
  const std::vector<float> difference =
      block_means(relative_map(a, [&](size_t i) { return b.value[i] - a.value[i]; }), a.size, kSide);
  return std::ranges::any_of(difference, [](float change) { return abs(change) > kVisible; });
}

}  // namespace lightproof::internal
