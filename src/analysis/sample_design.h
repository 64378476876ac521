// This file decides how coarse a sample's overview is, how many windows it has, and where they are.
#pragma once

#include "analysis/sample.h"

namespace lightproof::internal {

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

// The experiment's viewport must be a whole frame.
Sample draw_sample(const Experiment& experiment, const SampleDesign& design, double typical_luminance);

}  // namespace lightproof::internal
