// A LightSample is a direction towards a light source, with the light that arrives along it.
#pragma once

#include "core/vector.h"

namespace lightproof::internal {

template <class Real>
struct LightSample {
  Vec3<Real> direction;
  Real distance_m = 0;
  // The weight is radiance over the density of the source's own sampling, for unit intensity. It is zero for a miss.
  Vec3<Real> weight;
  // This is in steradians. It is zero for a delta light, which lets every formula treat delta and area lights alike.
  Real inverse_pdf = 0;
};

}  // namespace lightproof::internal
