#include "calibration/calibration.h"

#include <numeric>

#include "calibration/search.h"

namespace lightproof::internal::calibration {
namespace {

// This is Student's 95% point for the dozen runs that a deviation is found from.
constexpr double kDeviationsInInterval = 2.2;
// An interval that covers more of the axis than this says little that the plausible range did not.
constexpr double kWidestUsefulInterval = 0.5;

// Returns how far the interval reaches to one side. Figures change in steps, so the model itself must confirm that
// they differ there by a fair part of what the secant says, and by more than is unexplained.
double confirmed_reach(Search& search, const SecantFit& fit, const Secant& secant, double reach) {
  const Figures& weights = fit.residual().weights();
  const double least_effect =
      max(square(reach) * secant.product(secant, weights) / 4, 4 * fit.residual().excess_loss());
  const GuessAxis& axis = *secant.axis;
  while (axis.spacing() == 0 && 0 < secant.place + reach && secant.place + reach < 1 &&
         search.effect_of(secant.guess, axis.value_at(secant.place + reach), weights) < least_effect)
    reach *= 1.5;
  return reach;
}

void judge(Search& search, const SecantFit& fit, size_t index, FittedGuess& guess) {
  SecantFit::Subset all(fit.secants().size());
  std::iota(all.begin(), all.end(), 0);
  const Secant& secant = fit.secants()[index];
  const GuessAxis& axis = *secant.axis;
  const Doubt doubt = fit.doubt(index, all);
  constexpr double kLeastHalfWidth = 0.01;
  const double own_half_width =
      max(std::hypot(kDeviationsInInterval * doubt.by_chance, doubt.by_misfit), kLeastHalfWidth);
  const double half_width = std::hypot(own_half_width, doubt.by_confounded);
  // The interval also holds the value that the fit would give if every guess were free, which is the less
  // sure the farther it lies from where the secants were measured.
  const double move = fit.solve(all).moves[index];
  const double slack = half_width + std::abs(move) / 3;
  const double below = confirmed_reach(search, fit, secant, min(move - slack, -half_width / 2));
  const double above = confirmed_reach(search, fit, secant, max(move + slack, half_width / 2));

  const double to_start = axis.place_of(guess.start) - secant.place;
  const bool rules_out_start = to_start < below - half_width / 2 || to_start > above + half_width / 2;
  const double width = min(secant.place + above, 1.0) - max(secant.place + below, 0.0);
  const bool is_determined = rules_out_start || width < max(kWidestUsefulInterval, axis.spacing());
  const bool would_be_alone = 2 * own_half_width / std::sqrt(doubt.inflation) < kWidestUsefulInterval;
  const bool is_imitated = doubt.inflation > 2 || doubt.by_confounded > own_half_width;
  if (doubt.inflation > kMostInflation || (!is_determined && would_be_alone && is_imitated)) {
    guess.finding = Finding::kConfounded;
    for (const size_t other : doubt.imitators) guess.confounded_with.push_back(&fit.secants()[other].axis->info());
  } else if (is_determined) {
    guess.finding = rules_out_start ? Finding::kFitted : Finding::kUnchanged;
    const double value = rules_out_start ? guess.best_fit : guess.start;
    // A whole number's interval ends on the last value within it, and not on the nearest.
    const double inset = 0.499 * axis.spacing();
    guess.estimate = {value, min(axis.value_at(secant.place + below + inset), value),
                      max(axis.value_at(secant.place + above - inset), value)};
  }
}

}  // namespace

Calibration fit_guesses(const Experiment& experiment, std::span<const GuessAxis> axes, const Signal& pilot,
                        const CapturedLight& captured) {
  const BlockFigures blocks(pilot, captured.has_unknown_scale);
  std::vector<Figures> figures;
  figures.reserve(captured.luminance.size());
  for (const std::vector<float>& luminance : captured.luminance) figures.push_back(blocks.measure(luminance));
  const Captures captures{mean_figures(figures), captured.are_independent ? static_cast<int>(figures.size()) : 1};
  ModelRuns model(experiment, axes, blocks);
  Search search(axes, blocks, captures, model);

  Calibration result{.before = search.residual_at(search.values()).unexplained(),
                     .block_side_pixels = blocks.side_pixels(),
                     .size_in_blocks = blocks.size_in_blocks()};
  const SecantFit fit = search.run(experiment.progress);
  for (size_t i = 0; i < axes.size(); ++i) {
    const GuessAxis& axis = axes[i];
    result.guesses.push_back({.info = &axis.info(),
                              .finding = search.acts(i) ? Finding::kTooWeak : Finding::kNoEffect,
                              .start = axis.start(),
                              .estimate = {axis.start(), axis.value_at(0), axis.value_at(1)},
                              .best_fit = search.values()[i]});
  }
  for (size_t i = 0; i < fit.secants().size(); ++i) judge(search, fit, i, result.guesses[fit.secants()[i].guess]);

  Values values;
  for (const FittedGuess& guess : result.guesses) values.push_back(guess.estimate.value);
  result.after = search.residual_at(values).unexplained();
  result.best_fit = fit.residual().unexplained();
  result.run_after = model.luminance(values, 0);
  if (captured.has_unknown_scale)
    result.further_scale = mean_of(model.luminance(search.values(), 0)) / mean_of(captured.luminance.front());
  result.model_runs = model.count();
  return result;
}

}  // namespace lightproof::internal::calibration
