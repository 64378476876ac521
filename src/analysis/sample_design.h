// A sample stands in for a large frame by an overview, which is the whole frame at a coarse stride, and by some windows
// at the full size. This file decides how coarse, how many, and where. docs/statistics.md gives the method.
#pragma once

#include "analysis/signal.h"
#include "realtime/method.h"

namespace lightproof::internal {

// A window holds the filters' reach several times over, and enough of the overview's pixels to be compared with them.
inline constexpr int kWindowSide = 32;

struct SampleDesign {
  int overview_stride = 0;
  int window_count = 0;
};

// Spends `area`, which is a share of the work of running the whole frame. Returns nothing if the whole frame is hardly
// dearer. An overview keeps the game's light grid only up to a stride of `most_stride`.
std::optional<SampleDesign> design_sample(Int2 size, double area, const std::optional<Footprint>& footprint,
                                          int most_stride);
// Returns the least area that a sample of this frame takes.
double least_sampled_area(Int2 size, const Footprint& footprint);

// Returns the corner of every window that could be chosen. Together they cover the frame.
std::vector<Int2> all_windows(Int2 size);
// Returns the mean of an overview's plane within a window of the full-size frame.
double mean_in_window(std::span<const float> overview, const Viewport& coarse, Int2 corner, int margin = 0);

// Gives every window the same chance, and spreads the choice evenly over brightness and over the frame. Each column of
// the viewport's image is then spread evenly by itself.
Viewport choose_windows(const Viewport& coarse, const Signal& overview_truth, int count, uint64_t seed);

}  // namespace lightproof::internal
