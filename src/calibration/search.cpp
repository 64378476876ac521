#include "calibration/search.h"

#include <algorithm>

namespace lightproof::internal::calibration {
namespace {

// The first runs give the secants. Those and the next few give the weights, and the rest give the residual.
constexpr int kSecantRuns = 3;
constexpr int kWeighingRuns = 5;
// A shorter secant would often lie within one step of the model's response.
constexpr double kLeastReach = 0.04;

}  // namespace

Search::Search(std::span<const GuessAxis> axes, const BlockFigures& blocks, const Captures& captures, ModelRuns& model)
    : axes_(axes), blocks_(&blocks), captures_(&captures), model_(&model), reaches_(axes.size(), 1) {
  for (size_t guess = 0; guess < axes.size(); ++guess) {
    values_.push_back(axes[guess].start());
    idle_.insert(guess);
  }
}

// A survey looks at every guess. The cheaper steps between two surveys look only at the free ones.
SecantFit Search::run(const Progress& progress) {
  constexpr int kMostSurveys = 4;
  constexpr int kMostSteps = 3;
  for (int survey = 0;; ++survey) {
    const auto report = [&](int step) { progress("Fitting", (survey + step / (kMostSteps + 1.0)) / kMostSurveys); };
    report(0);
    SecantFit fit = fit_around(screen(), kSurveyRuns);
    if (survey == kMostSurveys - 1) return fit;
    const SecantFit::Subset free = fit.extend(free_in(fit));
    for (const size_t i : free) free_.insert(fit.secants()[i].guess);
    const bool is_stuck = survey > 0 && fit.residual().excess_loss() > 0;
    // The first survey's secants span whole axes, which is too coarse to end on.
    if (!(is_stuck && scan(fit)) && !advance(fit, free)) {
      if (survey > 0) return fit;
      continue;
    }
    for (int step = 1; step <= kMostSteps; ++step) {
      report(step);
      const SecantFit near = fit_around(free_, kSurveyRuns / 2);
      if (!advance(near, free_in(near))) break;
    }
  }
}

Residual Search::residual_at(const Values& values, int runs) {
  return {*blocks_, *captures_, model_->figures(values, 0, kWeighingRuns),
          model_->figures(values, kWeighingRuns, runs)};
}

double Search::effect_of(size_t guess, double value, const Figures& weights) {
  const Figures change = model_->figures(with(guess, value), 0, 1).front() - model_->figures(values_, 0, 1).front();
  return (change * change * weights).sum();
}

SecantFit Search::fit_around(const std::set<size_t>& guesses, int runs) {
  Residual residual = residual_at(values_, runs);
  std::vector<Secant> secants;
  for (const size_t guess : guesses) {
    if (std::optional<Secant> secant = measure_secant(guess, residual.weights())) secants.push_back(std::move(*secant));
  }
  return {std::move(residual), std::move(secants)};
}

std::optional<Secant> Search::measure_secant(size_t guess, const Figures& weights) {
  const GuessAxis& axis = axes_[guess];
  const double place = axis.place_of(values_[guess]);
  for (double& reach = reaches_[guess];; reach = min(3 * reach, 1.0)) {
    const double low = axis.value_at(place - max(reach, axis.spacing()));
    const double high = axis.value_at(place + max(reach, axis.spacing()));
    const std::vector<Figures> below = model_->figures(with(guess, low), 0, kSecantRuns);
    Secant secant{guess, &axis, place, model_->figures(with(guess, high), 0, kSecantRuns)};
    for (int run = 0; run < kSecantRuns; ++run)
      secant.runs[run] = (secant.runs[run] - below[run]) / (axis.place_of(high) - axis.place_of(low));
    if (secant.is_real(weights)) return secant;
    if (reach >= 1) return {};
  }
}

// Returns the guesses that act. One that was idle may begin to act once others have moved.
std::set<size_t> Search::screen() {
  // Guesses about one cause are often idle together, and two runs then dismiss them all.
  std::map<std::string, std::set<size_t>> by_cause;
  if (changes_a_run(idle_)) {
    for (const size_t guess : idle_) by_cause[axes_[guess].info().guess.value_or(Guess()).cause].insert(guess);
  }
  for (const auto& [cause, guesses] : by_cause) {
    if (!changes_a_run(guesses)) continue;
    for (const size_t guess : guesses) {
      if (changes_a_run({guess})) idle_.erase(guess);
    }
  }
  std::set<size_t> acting;
  for (size_t guess = 0; guess < axes_.size(); ++guess) {
    if (acts(guess)) acting.insert(guess);
  }
  return acting;
}

bool Search::changes_a_run(const std::set<size_t>& guesses) {
  return std::ranges::any_of(std::array{0.0, 1.0}, [&](double end) {
    Values changed = values_;
    for (const size_t guess : guesses) changed[guess] = axes_[guess].value_at(end);
    const Figures change = model_->figures(changed, 0, 1).front() - model_->figures(values_, 0, 1).front();
    constexpr double kRounding = 1e-4;
    return std::abs(change).max() > kRounding;
  });
}

SecantFit::Subset Search::free_in(const SecantFit& fit) const {
  SecantFit::Subset free;
  for (size_t i = 0; i < fit.secants().size(); ++i) {
    if (free_.contains(fit.secants()[i].guess)) free.push_back(i);
  }
  return free;
}

// Secants mislead where the figures rise and fall along an axis, so this tries places all along each one.
bool Search::scan(const SecantFit& fit) {
  constexpr int kIntervals = 8;
  const Residual& residual = fit.residual();
  Values best = values_;
  size_t best_guess = 0;
  const auto try_place = [&](size_t guess, double place) {
    const Values tried = with(guess, axes_[guess].value_at(place));
    if (loss_at(tried, residual, 1) < loss_at(best, residual, 1)) std::tie(best, best_guess) = std::pair(tried, guess);
  };
  for (const Secant& secant : fit.secants()) {
    if (secant.product(secant, residual.weights()) < residual.excess_loss() / 4) continue;
    for (int i = 0; i <= kIntervals; ++i) try_place(secant.guess, static_cast<double>(i) / kIntervals);
  }
  if (best == values_) return false;
  for (const double step : {0.5 / kIntervals, 0.25 / kIntervals, 0.125 / kIntervals}) {
    const double place = axes_[best_guess].place_of(best[best_guess]);
    for (const double side : {-step, step}) try_place(best_guess, place + side);
  }
  const double gain = loss_at(values_, residual, kSecantRuns) - loss_at(best, residual, kSecantRuns);
  if (gain < residual.excess_loss() / 4) return false;
  values_ = best;
  free_.insert(best_guess);
  reaches_[best_guess] = kLeastReach;
  return true;
}

double Search::loss_at(const Values& values, const Residual& residual, int runs) {
  return residual.loss_of(mean_figures(model_->figures(values, 0, runs)));
}

bool Search::advance(const SecantFit& fit, const SecantFit::Subset& free) {
  const std::vector<Secant>& secants = fit.secants();
  const std::vector<double> moves = fit.solve(free).moves;
  // A secant need only be long enough to stand clear of noise, and to span the next move.
  for (size_t i = 0; i < secants.size(); ++i) {
    reaches_[secants[i].guess] = clamp(max(6 * fit.doubt(i, {i}).by_chance, std::abs(moves[i]) / 2), kLeastReach, 1.0);
  }
  const auto matters = [&](size_t i) { return std::abs(moves[i]) > max(1.5 * fit.doubt(i, free).by_chance, 0.004); };
  if (std::ranges::none_of(free, matters)) return false;

  const auto moved_by = [&](double share) {
    Values moved = values_;
    for (const size_t i : free)
      moved[secants[i].guess] = secants[i].axis->value_at(secants[i].place + share * moves[i]);
    return moved;
  };
  const auto loss_after = [&](double share) { return loss_at(moved_by(share), fit.residual(), kSecantRuns); };
  // So few runs cannot confirm a small gain, so near the end a move is refused only if it does clear harm.
  const bool is_far = fit.residual().excess_loss() > 0;
  const double worst_loss = (is_far ? 1 : 1.2) * loss_at(values_, fit.residual(), kSecantRuns);
  double share = 1;
  while (loss_after(share) >= worst_loss) {
    share /= 2;
    if (share < 0.25) return false;
  }
  // The weights play wild differences down, which makes a move fall short while there are many.
  while (is_far && 1 <= share && share < 8 && loss_after(2 * share) < loss_after(share)) share *= 2;
  const Values moved = moved_by(share);
  return std::exchange(values_, moved) != moved;
}

Values Search::with(size_t guess, double value) const {
  Values changed = values_;
  changed[guess] = value;
  return changed;
}

}  // namespace lightproof::internal::calibration
