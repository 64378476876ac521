// This file finds where a path next scatters.
#pragma once

#include "core/random.h"
#include "transport/world.h"

namespace lightproof::internal {

template <class Real>
struct PathVertex {
  Hits<Real> hits;
  SurfacePoint<Real> point;
  Vec3<Real> weight;  // The transparent surfaces on the way contribute this weight.
};

// Holds the hit where a ray stopped, and the ray's last segment.
struct RayEnd {
  Hit hit;
  Ray<float> ray;
  Rgb weight{1.0f};
};

// A ray either crosses each transparent surface or stops there, at random. Crossing is not a bounce, and shadow rays
// cross too, so multiple importance sampling can pair the two as if the surface were not there.
LP_OUTLINE RayEnd cross_or_stop(const World& world, RayEnd end, Hit transparent, uint32_t seed) {
  Ray<float> rest{end.ray.origin, end.ray.direction, end.hit.t};
  for (int crossed = 0; transparent.found() && crossed < kMaxTransparentCrossings; ++crossed) {
    const Crossing crossing = cross_transparent(world.scene(), transparent, rest);
    const float onward = min(max_component(crossing.transmittance), 1 - 0.1f * crossing.coverage);
    if (to_unit(hash(seed, crossed)) >= onward)
      return {transparent, rest, end.weight * (crossing.coverage / (1 - onward))};
    end.weight *= crossing.transmittance / onward;
    rest = crossing.onward;
    transparent = rest.t_max > 0 ? world.transparent.intersect(rest) : Hit{};
  }
  return end;
}

// A ray that reaches a solid's surface from behind has come through the solid, and is dimmed by Beer's law.
LP_OUTLINE Rgb solid_transmittance(const SceneView& scene, const Hit& hit, const Float3& direction) {
  const InstanceView& instance = scene.instances[hit.instance];
  const Rgb depth = scene.materials[instance.material].absorption_per_m * hit.t;
  if (max_component(depth) == 0 || dot(place_triangle(instance, hit.triangle).area_vector(), direction) < 0)
    return Rgb(1);
  return {expf(-depth.x), expf(-depth.y), expf(-depth.z)};
}

template <bool kWithTransparent, bool kCoherent, class Real>
LP_HD PathVertex<Real> next_vertex(const World& world, Ray<Real> ray, Mask<Real> active, Bits<Real> seed) {
  Hits<Real> hits = world.solid.intersect<kCoherent>(ray, active);
  Vec3<Real> weight(1.0f);
  if (kWithTransparent && !world.transparent.empty) {
    const Hits<Real> transparent =
        world.transparent.intersect<kCoherent>(Ray<Real>{ray.origin, ray.direction, hits.t}, active);
    for_each_lane<Real>(transparent.found(), [&](int i) {
      const RayEnd end = cross_or_stop(world, {get_lane<Hit>(hits, i), get_lane<Ray<float>>(ray, i)},
                                       get_lane<Hit>(transparent, i), get_lane<uint32_t>(seed, i));
      set_lane(hits, i, end.hit);
      set_lane(ray, i, end.ray);
      set_lane(weight, i, end.weight);
    });
  }
  if (kWithTransparent && world.has_absorbing_solids) {
    for_each_lane<Real>(hits.found(), [&](int i) {
      set_lane(weight, i,
               get_lane<Rgb>(weight, i) *
                   solid_transmittance(world.scene(), get_lane<Hit>(hits, i), get_lane<Float3>(ray.direction, i)));
    });
  }
  return {hits, surface_at<kCoherent>(world.scene(), hits, ray, !kWithTransparent), weight};
}

}  // namespace lightproof::internal
