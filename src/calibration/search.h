// The search moves the guesses until the model's figures match the captures'.
#pragma once

#include <set>

#include "calibration/model_runs.h"
#include "calibration/secant_fit.h"

namespace lightproof::internal::calibration {

class Search {
 public:
  // All four arguments must outlive the search.
  Search(std::span<const GuessAxis> axes, const BlockFigures& blocks, const Captures& captures, ModelRuns& model);

  // Returns the fit around the values at which the search ends. A guess without a clear effect has no secant in it.
  SecantFit run(const Progress& progress);

  const Values& values() const { return values_; }
  // Returns whether the guess changed any figure at all.
  bool acts(size_t guess) const { return !idle_.contains(guess); }
  Residual residual_at(const Values& values, int runs = kSurveyRuns);
  // Returns how much one run's figures change, in units of the fit's loss, if one guess moves to `value`.
  double effect_of(size_t guess, double value, const Figures& weights);

 private:
  static constexpr int kSurveyRuns = 12;

  SecantFit fit_around(const std::set<size_t>& guesses, int runs);
  std::optional<Secant> measure_secant(size_t guess, const Figures& weights);
  std::set<size_t> screen();
  bool changes_a_run(const std::set<size_t>& guesses);
  SecantFit::Subset free_in(const SecantFit& fit) const;
  double loss_at(const Values& values, const Residual& residual, int runs);
  // These two return whether any guess moved.
  bool scan(const SecantFit& fit);
  bool advance(const SecantFit& fit, const SecantFit::Subset& free);
  Values with(size_t guess, double value) const;

  std::span<const GuessAxis> axes_;
  const BlockFigures* blocks_;
  const Captures* captures_;
  ModelRuns* model_;
  Values values_;
  std::vector<double> reaches_;  // A secant spans this far to either side, along its axis.
  // A guess stays at its start until the captures clearly ask for another value, and is free from then on.
  std::set<size_t> free_;
  std::set<size_t> idle_;
};

}  // namespace lightproof::internal::calibration
