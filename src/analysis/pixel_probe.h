// What became of each light at one pixel of a direct method's last frame, beside what it truly gives.
#pragma once

#include "analysis/experiment.h"
#include "lightproof/realtime.h"

namespace lightproof::internal {

// Runs the method once, and adds any limits that it ran into to `warnings`. `typical_luminance` sets the precision of
// each light's part.
PixelProbe probe_pixel(const Experiment& experiment, Int2 pixel, double typical_luminance,
                       std::vector<std::string>& warnings);

}  // namespace lightproof::internal
