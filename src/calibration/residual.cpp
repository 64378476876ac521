#include "calibration/residual.h"

namespace lightproof::internal::calibration {
namespace {

// Huber's loss grows only linearly beyond this many deviations, so that a few odd blocks cannot decide a fit.
constexpr double kWildDeviations = 3;

double huber_loss(double deviations) {
  const double size = std::abs(deviations);
  return size < kWildDeviations ? square(size) : kWildDeviations * (2 * size - kWildDeviations);
}

double huber_weight(double deviations) { return kWildDeviations / max(std::abs(deviations), kWildDeviations); }

}  // namespace

Residual::Residual(const BlockFigures& blocks, const Captures& captures, std::span<const Figures> weighing_runs,
                   std::span<const Figures> runs)
    : captured_(captures.mean),
      held_out_(blocks.held_out()),
      least_variance_(blocks.least_variance()),
      independent_captures_(captures.independent_runs) {
  const auto count = static_cast<double>(runs.size());
  const double share_of_a_runs_variance = 1.0 / captures.independent_runs + 1 / count;
  const Figures mean = mean_figures(runs);
  difference_ = captured_ - mean;
  variance_ = blocks.smoothed(variance_of_figures(weighing_runs)) * share_of_a_runs_variance + least_variance_;
  weights_ = Figures(difference_ / std::sqrt(variance_)).apply(huber_weight) * (1.0 - held_out_) / variance_;
  for (const Figures& run : runs)
    by_chance_.emplace_back((run - mean) * std::sqrt(share_of_a_runs_variance * count / (count - 1)));
}

double Residual::variance_along(const Figures& factors) const {
  double over_runs = 0;
  for (const Figures& chance : by_chance_) over_runs += square((factors * chance).sum());
  // A few runs may happen to agree, so the variance is never taken to be less than that of independent figures.
  return max(over_runs / static_cast<double>(by_chance_.size()), (factors * factors * variance_).sum());
}

double Residual::loss(const Figures& difference, const Figures& mask) const {
  return (Figures(difference / std::sqrt(variance_)).apply(huber_loss) * mask).sum();
}

// A mean of several captures has more rare samples than one run has, so runs are taken in groups of as many.
std::valarray<double> Residual::losses_by_chance(const Figures& mask) const {
  const size_t count = by_chance_.size();
  const size_t group = std::min(independent_captures_, count / 2);
  // The differences add up to nothing, which leaves the sum of a group this much of the variance of one.
  const double variance_ratio = static_cast<double>(group * (count - group)) / static_cast<double>(count - 1);
  std::valarray<double> losses(count);
  for (size_t first = 0; first < count; ++first) {
    Figures together(mask.size());
    for (size_t i = 0; i < group; ++i) together += by_chance_[(first + i) % count];
    losses[first] = loss(together / std::sqrt(variance_ratio), mask);
  }
  return losses + (mask * least_variance_ / variance_).sum();
}

double Residual::loss_of(const Figures& model) const { return loss(captured_ - model, 1.0 - held_out_); }

double Residual::excess_loss() const {
  constexpr double kMostByChance = 1.3;
  const Figures fitted = 1.0 - held_out_;
  const std::valarray<double> losses = losses_by_chance(fitted);
  return max(loss(difference_, fitted) - kMostByChance * losses.sum() / static_cast<double>(losses.size()), 0.0);
}

Unexplained Residual::unexplained() const {
  Figures chance_squared(difference_.size());
  for (const Figures& chance : by_chance_) chance_squared += chance * chance / static_cast<double>(by_chance_.size());
  const Figures squared = difference_ * difference_;
  const auto root_mean = [&](const Figures& squares, Kind kind) {
    return std::sqrt(BlockFigures::of_kind(squares * held_out_, kind).sum() * int{kKindCount} / held_out_.sum());
  };
  const auto map_of = [&](Kind kind) {
    const Figures own = BlockFigures::of_kind(difference_, kind);
    return std::vector<float>(std::begin(own), std::end(own));
  };
  return {.brightness = root_mean(squared, kBrightness),
          .brightness_by_chance = root_mean(chance_squared, kBrightness),
          .grain = root_mean(squared, kGrain),
          .grain_by_chance = root_mean(chance_squared, kGrain),
          .misfit = std::sqrt(loss(difference_, held_out_) / losses_by_chance(held_out_).max()),
          .brightness_map = map_of(kBrightness),
          .grain_map = map_of(kGrain)};
}

}  // namespace lightproof::internal::calibration
