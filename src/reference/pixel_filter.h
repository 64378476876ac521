// Where in and around a pixel its samples fall.
#pragma once

#include "core/warp.h"

namespace lightproof {

enum class PixelFilter : uint8_t { kCenter, kBox, kGaussian };

// An offset from the pixel's centre. Filters are sampled rather than splatted, so every sample has weight 1 and
// pixels stay independent.
LP_HD Float2 sample_filter(PixelFilter filter, Float2 u) {
  constexpr float kGaussianDeviationPixels = 0.5f;
  if (filter == PixelFilter::kGaussian) return sample_gaussian(u) * kGaussianDeviationPixels;
  return filter == PixelFilter::kBox ? u - Float2{0.5f, 0.5f} : Float2{};
}

}  // namespace lightproof
