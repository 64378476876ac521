// This file computes SSIM: Wang, Bovik, Sheikh and Simoncelli 2004, "Image Quality Assessment: From Error Visibility to
// Structural Similarity".
#pragma once

#include <span>

#include "core/vector.h"

namespace lightproof::internal {

// Returns the mean SSIM of values from 0 to 1, over every 11x11 Gaussian window that fits.
// A smaller image narrows the window.
double mean_ssim(Int2 size, std::span<const float> a, std::span<const float> b);

}  // namespace lightproof::internal
