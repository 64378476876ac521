// A homogeneous medium that scatters the scene's lights once. docs/volumes.md defines it.
#pragma once

#include "core/color.h"

namespace lightproof::internal {

struct Fog {
  float extinction_per_m = 0;
  Rgb albedo{1.0f};
  float anisotropy = 0;
  float distance_m = 60;  // the depth from the camera at which it ends

  LP_HD float transmittance(float length_m) const { return expf(-extinction_per_m * length_m); }
  // The share of light that is stopped between two distances from the camera.
  LP_HD float stopped(float start_m, float end_m) const {
    return -transmittance(start_m) * expm1f(-extinction_per_m * (end_m - start_m));
  }

  // Henyey and Greenstein 1941. The cosine is 1 when the camera looks straight at the light.
  LP_HD float phase(float cosine) const {
    const float g = anisotropy;
    const float inverse_root = rsqrt(1 + g * g - 2 * g * cosine);
    return (1 - g * g) * (0.25f * kInvPi) * inverse_root * square(inverse_root);
  }
};

}  // namespace lightproof::internal
