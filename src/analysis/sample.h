// A sample stands in for a large frame. docs/statistics.md gives the method. It has three parts:
// - The overview is the whole frame at a coarse stride.
// - The windows are parts of the full-size frame, all drawn with the same chance.
// - The highlights are the few windows in which the overview could be most wrong.
#pragma once

#include "analysis/experiment.h"

namespace lightproof::internal {

// A window holds the filters' reach several times over, and enough of the overview's pixels to be compared with them.
inline constexpr int kWindowSide = 32;

struct Sample {
  Viewport windows, overview, highlights;
  Render overview_truth, highlights_truth;  // These truths are rough. The windows' own is the shot's.
  // Each of the frame's possible windows has a risk, which goes with how wrong the overview could be there. A
  // highlight's is negative, since nothing there is left to chance.
  std::vector<double> risks;
  std::vector<int> drawn;  // These are the windows' places in `risks`.
};

// A shot's truth is that of its viewport's image. If that image is of windows, it comes with their sample.
struct Truths {
  const Render* own = nullptr;
  const Sample* sample = nullptr;
};

// Returns the mean of a plane within a window of the full-size frame, less a margin. The plane covers `whole`.
double mean_in_window(std::span<const float> plane, const Viewport& whole, Int2 corner, int margin = 0);

}  // namespace lightproof::internal
