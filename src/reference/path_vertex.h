// Finding where a path next scatters.
#pragma once

#include "core/random.h"
#include "reference/world.h"

namespace lightproof {

struct PathVertex {
  Hit hit;
  SurfacePoint point;
  Rgb weight{1.0f};  // from the sheer surfaces on the way
};

// Sheer surfaces are crossed or stopped at by chance. Crossing one is no bounce, and shadow rays cross them too, so
// multiple importance sampling can pair the two as if the surface were not there.
LP_OUTLINE_ON_CPU PathVertex next_vertex(const World& world, Ray<float> ray, uint32_t seed, bool opaque_pass) {
  PathVertex vertex{world.solid.intersect(ray)};
  Ray<float> rest{ray.origin, ray.direction, vertex.hit.t};
  for (int crossed = 0; !opaque_pass && !world.sheer.empty && crossed < kMaxSheerCrossings && rest.t_max > 0;
       ++crossed) {
    const Hit hit = world.sheer.intersect(rest);
    if (!hit.found()) break;
    const Crossing crossing = cross_sheer(world.scene(), hit, rest);
    const float onward = min(max_component(crossing.transmittance), 1 - 0.1f * crossing.coverage);
    if (to_unit(hash(seed, crossed)) >= onward) {
      vertex.hit = hit;
      ray = rest;
      vertex.weight *= crossing.coverage / (1 - onward);
      break;
    }
    vertex.weight *= crossing.transmittance / onward;
    rest = crossing.onward;
  }
  if (vertex.hit.found()) vertex.point = surface_at(world.scene(), vertex.hit, ray, opaque_pass);
  return vertex;
}

}  // namespace lightproof
