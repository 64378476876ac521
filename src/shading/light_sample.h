// A direction towards a light source, and what arrives along it.
#pragma once

#include "core/vector.h"

namespace lightproof::internal {

template <class Real>
struct LightSample {
  Vec3<Real> direction;
  Real distance_m = 0;
  // Radiance over the density of the source's own sampling, for unit intensity. Zero for a direction that misses.
  Vec3<Real> weight;
  // Steradians. It is zero for a light without extent, which lets every formula treat both kinds alike.
  Real inverse_pdf = 0;
};

}  // namespace lightproof::internal
