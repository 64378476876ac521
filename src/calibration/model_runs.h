// This file runs the model for a fit, and remembers each run's figures.
#pragma once

#include <map>

#include "analysis/experiment.h"
#include "calibration/block_figures.h"
#include "calibration/guess_axis.h"

namespace lightproof::internal::calibration {

// Each axis has a value.
using Values = std::vector<double>;

// Returns the mean of a few runs at the user's settings, with all of its layers.
Simulation run_pilot(const Experiment& experiment);

class ModelRuns {
 public:
  // All three arguments must outlive this object.
  ModelRuns(const Experiment& experiment, std::span<const GuessAxis> axes, const BlockFigures& blocks)
      : experiment_(&experiment), axes_(axes), blocks_(&blocks) {}

  // A run has the same random numbers at any values, so most of its noise drops out of a difference.
  std::vector<Figures> figures(const Values& values, int first_run, int count);
  std::vector<float> luminance(const Values& values, int run) const;

  int count() const { return static_cast<int>(known_.size()); }

 private:
  const Experiment* experiment_;
  std::span<const GuessAxis> axes_;
  const BlockFigures* blocks_;
  std::map<std::pair<Values, int>, Figures> known_;
};

}  // namespace lightproof::internal::calibration
