// The `probe` command reports what became of each light at one pixel of a method's last frame, beside what the light
// truly gives. It applies to methods for direct lighting.
#pragma once

#include "analysis/experiment.h"
#include "lightproof/realtime.h"

namespace lightproof::internal {

// Runs the method once, and adds any limits that it ran into to `warnings`. `typical_luminance` sets the precision of
// each light's part.
PixelProbe probe_pixel(const Experiment& experiment, Int2 pixel, double typical_luminance,
                       std::vector<std::string>& warnings);

}  // namespace lightproof::internal
