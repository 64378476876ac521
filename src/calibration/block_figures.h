// A fit cannot match pixels, since captures have other random numbers than the model. It matches figures of blocks.
#pragma once

#include <valarray>

#include "analysis/signal.h"

namespace lightproof::internal::calibration {

// This holds a number for each kind of figure in each block. A block's figures lie together.
using Figures = std::valarray<double>;

// Brightness and the two grains are logarithms. Some guesses show only in grain, or only in the sharpness of edges.
enum Kind : uint8_t { kBrightness, kFineGrain, kGrain, kSharpness, kKindCount };

Figures mean_figures(std::span<const Figures> runs);
// There must be two or more runs.
Figures variance_of_figures(std::span<const Figures> runs);

class BlockFigures {
 public:
  // Grain is measured about `pilot`, a mean of runs that are used for nothing else. With `ignores_scale`, every run is
  // first brought to the pilot's mean.
  BlockFigures(const Signal& pilot, bool ignores_scale);

  Figures measure(std::span<const float> luminance) const;

  int side_pixels() const { return side_pixels_; }
  Int2 size_in_blocks() const { return blocks_; }
  // Each figure has a 1 if its block is held out of the fit, and a 0 if not.
  const Figures& held_out() const { return held_out_; }
  // Returns the variance that each figure is allowed even without noise, for the rounding of a capture.
  Figures least_variance() const;
  // Returns each figure mixed evenly with the mean of the blocks around it.
  Figures smoothed(const Figures& figures) const;

  static Figures of_kind(const Figures& figures, Kind kind) {
    return figures[std::slice(kind, figures.size() / kKindCount, kKindCount)];
  }

 private:
  std::array<double, kKindCount> measure_block(std::span<const float> luminance, double scale, Int2 block) const;

  Int2 size_;
  int side_pixels_;
  Int2 blocks_;
  std::vector<float> pilot_;
  std::vector<float> detail_;  // This is how far each of the pilot's pixels stands above its neighbours.
  double pilot_mean_;
  double dim_luminance_;
  bool ignores_scale_;
  Figures held_out_;
};

}  // namespace lightproof::internal::calibration
