// Fog is a homogeneous medium with single scattering of the scene's lights. docs/volumes.md defines it.
#pragma once

#include "core/color.h"

namespace lightproof::internal {

struct Fog {
  float extinction_per_m = 0;
  Rgb albedo{1.0f};
  float anisotropy = 0;
  float distance_m = 60;  // The fog ends at this depth from the camera.

  LP_HD float transmittance(float length_m) const { return expf(-extinction_per_m * length_m); }
  // Returns the fraction of light that is absorbed or scattered between two distances from the camera.
  LP_HD float stopped(float start_m, float end_m) const {
    return -transmittance(start_m) * expm1f(-extinction_per_m * (end_m - start_m));
  }

  // Evaluates the phase function of Henyey and Greenstein 1941. The cosine is 1 when the camera looks at the light.
  LP_HD float phase(float cosine) const {
    const float g = anisotropy;
    const float inverse_root = rsqrt(1 + g * g - 2 * g * cosine);
    return (1 - g * g) * (0.25f * kInvPi) * inverse_root * square(inverse_root);
  }
};

}  // namespace lightproof::internal
