// This file separates emitted from reflected light, in an image that does not do so itself.
#pragma once

#include "analysis/signal.h"

namespace lightproof::internal {

// Returns the pixels in which one of Lightproof's own images shows neither a surface nor lit fog. Another renderer's
// image does not say, and gives an empty list.
std::vector<uint32_t> background_pixels(const Image& reference);

// Gives the test the reference's own background, and returns how many pixels that changed. A reference for direct
// lighting draws no sky, so a capture's sky is no error.
size_t copy_background(const Image& reference, std::span<const uint32_t> background, Image& test);

// Gives `test` an emission layer if `reference` has one, and otherwise takes its own away. `reflected` is the
// reference's luminance.
void estimate_emission(const Image& reference, const Signal& reflected, std::span<const uint32_t> background,
                       Image& test);

// Removes the emission layer, so that all of the image's light counts as reflected.
void drop_emission(Image& image);

// Returns the mean luminance of the image's emission layer, or 0 without one.
double mean_emission(const Image& image);

}  // namespace lightproof::internal
