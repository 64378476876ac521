// This file samples the emitters that a path can also hit by chance: emissive triangles and the sky.
#pragma once

#include "transport/path_vertex.h"

namespace lightproof::internal {

template <class Real>
struct EmitterSample {
  Vec3<Real> direction;
  Vec3<Real> radiance;
  Real pdf = 0;  // The density is per steradian.
  Ray<Real> shadow_ray;
};

// Returns the density per steradian of a point sampled uniformly on the triangle, at `offset` from the receiver.
template <class Real>
LP_HD Real solid_angle_pdf(const TriangleLight<Real>& lamp, const Vec3<Real>& offset) {
  return length_squared(offset) / max(lamp.area_m2 * abs(dot(lamp.normal, normalize(offset))), kTiny);
}

template <class Real>
LP_HD EmitterSample<Real> sample_emissive_triangle(const World& world, const Surface<Real>& surface, Mask<Real> active,
                                                   Vec2<Real> u, Real u_pick, Bits<Real> seed) {
  const auto pick = world.emissive_tree.pick(Receiver<Real>::at(surface), active, u_pick, seed);
  const Vec2<Real> barycentrics = sample_triangle(u);
  TriangleLight<Real> lamp;
  fetch<TriangleLight<Real>, Real>(lamp, world.lamps, pick.item, pick.probability > 0.0f);
  for_each_lane<Real>(lamp.varies > 0.0f, [&](int i) {
    const EmissiveTriangle& chosen = world.emissive_triangles[get_lane<uint32_t>(pick.item, i)];
    const MeshPoint point(world.scene(), {chosen.instance, chosen.triangle, get_lane<Float2>(barycentrics, i)});
    set_lane(lamp.emission, i, point.emission(true) * point.coverage());
  });
  const Vec3<Real> offset =
      lamp.corner + lamp.first_edge * barycentrics.x + lamp.second_edge * barycentrics.y - surface.position;
  const Mask<Real> front_face = dot(lamp.normal, offset) < 0.0f;

  // The ray ends just clear of the emitter, as it starts just clear of the surface.
  const Vec3<Real> to_end = offset + lamp.normal * select(front_face, lamp.offset_m, -lamp.offset_m);
  return {normalize(offset), lamp.emission * select(front_face, Real(1), lamp.back_share),
          select(pick.probability > 0.0f, pick.probability * solid_angle_pdf(lamp, offset), Real(0)),
          surface.shadow_ray(normalize(to_end), length(to_end))};
}

// Returns the density with which sample_emissive_triangle() chooses this point.
LP_OUTLINE float emissive_triangle_pdf(const World& world, Receiver<> from, Hit hit, Float3 position) {
  const int item = world.first_emissive_triangle[hit.instance] + hit.triangle;
  const int leaf = world.emissive_triangles[item].leaf_node;
  if (leaf == kNone) return 0;
  return world.emissive_tree.probability(from, leaf) * solid_angle_pdf(world.lamps[item], position - from.position);
}

template <class Real>
LP_HD EmitterSample<Real> sample_sky(const World& world, const Surface<Real>& surface, Mask<Real> active,
                                     Vec2<Real> u) {
  EmitterSample<Real> result;
  for_each_lane<Real>(active, [&](int i) {
    const SkyView::Sample sample = world.sky.sample(get_lane<Float2>(u, i));
    set_lane(result.direction, i, sample.direction);
    set_lane(result.radiance, i, world.sky.radiance(world.scene(), sample.direction));
    set_lane(result.pdf, i, sample.pdf);
  });
  result.shadow_ray = surface.ray_along(result.direction);
  return result;
}

}  // namespace lightproof::internal
