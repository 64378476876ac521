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
LP_OUTLINE PathVertex next_vertex(const World& world, Ray<float> ray, uint32_t seed, bool opaque_pass) {
  PathVertex vertex{world.solid.intersect(ray)};
  ray.t_max = vertex.hit.t;
  for (int crossed = 0; !opaque_pass && !world.sheer.empty && crossed < kMaxSheerCrossings && ray.t_max > 0; ++crossed) {
    const Hit hit = world.sheer.intersect(ray);
    if (!hit.found()) break;
    const Crossing crossing = cross_sheer(world.scene(), hit, ray);
    const float onward = min(max_component(crossing.transmittance), 1 - 0.1f * crossing.coverage);
    if (to_unit(hash(seed, crossed)) >= onward) {
      vertex.hit = hit;
      vertex.weight *= crossing.coverage / (1 - onward);
      break;
    }
    vertex.weight *= crossing.transmittance / onward;
    ray = crossing.onward;
  }
  if (vertex.hit.found()) vertex.point = surface_at(world.scene(), vertex.hit, -ray.direction, opaque_pass);
  return vertex;
}

}  // namespace lightproof
