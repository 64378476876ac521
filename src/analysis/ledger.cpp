#include "analysis/ledger.h"

#include <algorithm>

namespace lightproof::internal {

void LedgerKeeper::LightMoments::add(std::span<const double> values) {
  sums.resize(values.size());
  squares.resize(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    if (count > 0) squares[i] += square(values[i] - mean(i)) * count / (count + 1);
    sums[i] += values[i];
  }
  ++count;
}

Uncertainty LedgerKeeper::LightMoments::uncertainty(size_t light) const {
  return count < 2 ? Uncertainty{} : Uncertainty{squares[light] / (count * (count - 1)), count - 1};
}

LedgerKeeper::LedgerKeeper(const Signal& truth, const std::vector<std::vector<double>>& truth_by_light)
    : truth_(&truth), block_side_(max(divide_up(max(truth.size.x, truth.size.y), 480), 2)) {
  for (const std::vector<double>& batch : truth_by_light) true_lights_.add(batch);
  for (size_t i = 0; i < true_lights_.sums.size(); ++i) truth_by_light_.push_back(true_lights_.mean(i));
}

void LedgerKeeper::add_to(Step& step, std::span<const float> change) const {
  step.pixels.add(change);
  step.blocks.add(block_means(change, truth_->size, block_side_));
}

void LedgerKeeper::add_run(Ablation& ablation) {
  causes_ = ablation.causes();
  steps_.resize(causes_.size() + 1);
  previous_ = truth_->value;
  change_.resize(previous_.size());
  residual_.assign(previous_.size(), 0);
  std::vector<double> previous_by_light = truth_by_light_;
  bool is_first = true;
  bool is_filtered = false;
  ablation.visit_steps([&](const AblationStep& frame) {
    LP_ASSERT(frame.luminance.size() == previous_.size());
    LP_ASSERT(frame.by_light.empty() || frame.by_light.size() == truth_by_light_.size());
    LP_ASSERT(frame.cause >= 0 && frame.cause < std::ssize(causes_));
    const Cause& cause = causes_[frame.cause];
    if (cause.is_filter && !std::exchange(is_filtered, true)) before_denoising_.add(previous_);
    parallel_for(change_.size(), [&](size_t i) {
      change_[i] = frame.luminance[i] - std::exchange(previous_[i], frame.luminance[i]);
      if (!cause.is_on) residual_[i] += change_[i];
    });
    Step& step = cause.is_on ? steps_[frame.cause] : steps_.back();
    if (cause.is_on) add_to(step, change_);
    if (std::exchange(is_first, false)) step.starts_at_truth = true;
    if (frame.by_light.empty()) return;
    step.light_sums.resize(frame.by_light.size());
    for (size_t i = 0; i < frame.by_light.size(); ++i)
      step.light_sums[i] += frame.by_light[i] - std::exchange(previous_by_light[i], frame.by_light[i]);
  });
  add_to(steps_.back(), residual_);
  delivered_.add(previous_by_light);
}

LedgerEntry LedgerKeeper::settle(const Cause& cause, const Step& step) const {
  const Signal& truth = *truth_;
  const Signal change = step.pixels.signal(truth.size);
  const double per_total = 1 / truth.mean;
  const double share = change.mean * per_total;
  // Every share is divided by the reference's total, and the first is also measured from it.
  const Uncertainty of_truth = uncertainty_from_pixels(truth).scaled((step.starts_at_truth ? 1 : 0) + share);
  const Uncertainty rounding{square(0x1p-22 * truth.mean)};
  LedgerEntry entry{cause, (uncertainty_of_total(change, truth) + of_truth + rounding).scaled(per_total).around(share)};
  entry.map = relative_map(truth, [&](size_t i) { return change.value[i]; });
  for (const double sum : step.light_sums) entry.by_light.push_back(sum / delivered_.count * per_total);
  const auto truth_variance = [&](size_t i) { return step.starts_at_truth ? truth.variance_at(i) : 0; };
  if (!change.variance.empty()) {
    const auto squared = [&](size_t i) {
      return square<double>(change.value[i]) - change.variance[i] - truth_variance(i);
    };
    const double mean_square = relative_mean(truth, squared);
    // The square of a mean whose variance is v has a variance of 4 v times the square, plus 2 v^2. The few noisiest
    // pixels have nearly all of it, and each may go with a block of its neighbours.
    constexpr double kPixelsAlike = 4;
    const double spread = relative_mean(truth, [&](size_t i) {
      const double variance = change.variance[i] + truth_variance(i);
      return (4 * max(squared(i), 0.0) + 2 * variance) * variance / truth.error_scale(i);
    });
    entry.unsigned_error = root_of_mean_square(mean_square);
    // The divisor is the same whatever the signs of the runs' changes, so noise still averages out.
    entry.bounded_error = root_of_mean_square(relative_mean(truth, [&](size_t i) {
      const double of_runs = square<double>(change.value[i]) + change.noise[i] - change.variance[i];
      return squared(i) / (1 + of_runs / truth.error_scale(i));
    }));
    // Skewed noise, as from rare bright samples, leaves a little in the bounded error and none in the unsigned one.
    entry.bounded_error = min(entry.bounded_error, root_of_mean_square(mean_square));
    entry.least_unsigned_error = root_of_mean_square(
        Uncertainty{kPixelsAlike * spread / static_cast<double>(truth.value.size()), delivered_.count - 1}
            .around(mean_square)
            .low);
  }

  const Signal blocks = step.blocks.signal(size_in_blocks(truth.size, block_side_));
  const std::vector<float> block_truth = block_means(truth.value, truth.size, block_side_);
  const std::vector<float> truth_noise =
      block_means(parallel_map(truth.value.size(), truth_variance), truth.size, block_side_);
  const double threshold = student_threshold(max(delivered_.count - 1, 1.0), 0.01);
  entry.block_map = parallel_map(block_truth.size(), [&](size_t i) {
    const double variance = blocks.variance_at(i) + truth_noise[i] / square<double>(block_side_);
    const bool stands_out = square(blocks.value[i]) > square(threshold) * variance;
    return stands_out ? blocks.value[i] * rsqrt(relative_error_scale(block_truth[i], truth.mean)) : 0;
  });
  return entry;
}

Ledger LedgerKeeper::result(double energy_bias) const {
  const Cause residual{
      "residual", "sampling error",
      "What is left between steps of the ablation that should not differ. It is noise, and no approximation."};
  Ledger ledger{.block_side = block_side_};
  double unexplained = energy_bias;
  for (size_t i = 0; i < causes_.size(); ++i) {
    ledger.entries.push_back(causes_[i].is_on ? settle(causes_[i], steps_[i]) : LedgerEntry{causes_[i], {}, 0});
    unexplained -= ledger.entries.back().share.value;
  }
  // The residual also takes up the rounding, so that the sum is exact.
  Estimate& last = ledger.entries.emplace_back(settle(residual, steps_.back())).share;
  last = {unexplained, last.low + (unexplained - last.value), last.high + (unexplained - last.value)};

  const Signal unfiltered =
      std::ranges::any_of(causes_, [](const Cause& cause) { return cause.is_filter && cause.is_on; })
          ? before_denoising_.signal(truth_->size)
          : Signal();
  if (!unfiltered.value.empty()) ledger.before_denoising = measure_all_errors(*truth_, unfiltered);
  const double per_total = 1 / truth_->mean;
  for (size_t i = 0; i < truth_by_light_.size(); ++i) {
    ledger.light_losses.push_back((true_lights_.uncertainty(i) + delivered_.uncertainty(i))
                                      .scaled(per_total)
                                      .around((truth_by_light_[i] - delivered_.mean(i)) * per_total));
  }
  return ledger;
}

}  // namespace lightproof::internal
