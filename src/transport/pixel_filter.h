// The pixel filter decides where in and around a pixel its samples fall.
#pragma once

#include "core/warp.h"

namespace lightproof::internal {

enum class PixelFilter : uint8_t { kCenter, kBox, kGaussian };

// Returns an offset from the pixel's centre. Filters are sampled rather than splatted, so every sample has weight 1 and
// pixels stay independent.
template <class Real>
LP_HD Vec2<Real> sample_filter(PixelFilter filter, Vec2<Real> u) {
  constexpr float kGaussianDeviationPixels = 0.5f;
  if (filter == PixelFilter::kGaussian) return sample_gaussian(u) * kGaussianDeviationPixels;
  return filter == PixelFilter::kBox ? u - Vec2<Real>{0.5f, 0.5f} : Vec2<Real>{};
}

}  // namespace lightproof::internal
