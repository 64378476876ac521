// FLIP measures how different two images look to someone who flips between them, from 0 to 1 at each pixel.
#pragma once

#include "core/image.h"
#include "device/device.h"

namespace lightproof::internal {

enum class DynamicRange : uint8_t { kLow, kHigh };

// High range takes the worst over a sweep of exposures: Andersson, Nilsson, Shirley and Akenine-Moller 2021,
// "Visualizing Errors in Rendered High Dynamic Range Images".
std::vector<float> flip_map(const Device& device, Int2 size, const Planes<const float>& reference,
                            const Planes<const float>& test, DynamicRange range);

// Returns FLIP of what a display shows: the light after exposure at `ev100` and the tone curve. Without an exposure,
// the images already hold display values.
std::vector<float> displayed_flip_map(const Device& device, Int2 size, const Planes<const float>& reference,
                                      const Planes<const float>& test, std::optional<double> ev100);

}  // namespace lightproof::internal
