// A residual is how the captures differ from the model, beside how they would differ by chance.
#pragma once

#include "calibration/block_figures.h"

namespace lightproof::internal::calibration {

struct Captures {
  Figures mean;
  int independent_runs = 1;
};

// This says what a model leaves unexplained on the held-out blocks.
struct Unexplained {
  // These are root mean squares of the blocks' relative differences, and of what noise alone would leave.
  double brightness = 0, brightness_by_chance = 0;
  double grain = 0, grain_by_chance = 0;
  // The misfit covers every kind of figure, and is at most about 1 if only noise and rounding are left.
  double misfit = 0;
  std::vector<float> brightness_map, grain_map;  // The maps have every block, in rows.
};

class Residual {
 public:
  // Weights come from runs of their own, since a weight would favour the runs that it was found from.
  Residual(const BlockFigures& blocks, const Captures& captures, std::span<const Figures> weighing_runs,
           std::span<const Figures> runs);

  const Figures& difference() const { return difference_; }
  // A weight is 0 in a held-out block, and is lowered where the difference is wild.
  const Figures& weights() const { return weights_; }

  // Returns the variance of the differences' sum, with these factors. It allows for noise that blocks share.
  double variance_along(const Figures& factors) const;
  // Returns the loss, on the fitted blocks, of a model with these figures.
  double loss_of(const Figures& model) const;
  // Returns how far the residual's own loss exceeds any that chance would leave.
  double excess_loss() const;

  Unexplained unexplained() const;

 private:
  double loss(const Figures& difference, const Figures& mask) const;
  std::valarray<double> losses_by_chance(const Figures& mask) const;

  Figures captured_, held_out_, least_variance_;
  Figures difference_, variance_, weights_;
  size_t independent_captures_;
  std::vector<Figures> by_chance_;  // Each run gives one difference such as chance would leave.
};

}  // namespace lightproof::internal::calibration
