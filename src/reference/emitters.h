// The emitters that a path can both aim at and hit by chance: emissive triangles, and the sky.
#pragma once

#include "reference/path_vertex.h"

namespace lightproof {

struct EmitterSample {
  Float3 direction;
  Rgb radiance;
  float pdf = 0;  // per steradian
  Ray<float> shadow_ray;
};

// The density per steradian of a point that is uniform over the triangle, at `offset` from the receiver.
LP_HD float solid_angle_pdf(const PlacedTriangle& triangle, const Float3& offset) {
  return 2 * length_squared(offset) / max(abs(dot(triangle.area_vector(), normalize(offset))), kTiny);
}

LP_HD EmitterSample sample_emissive_triangle(const World& world, const Surface<float>& surface, SobolSampler& sampler) {
  const Float2 u = sampler.next_2d();
  const float u_pick = sampler.next_2d().x;
  const LightTreeView::Pick pick = world.emissive_tree.pick(Receiver::at(surface), u_pick, sampler.next_seed());
  if (pick.item == kNone) return {};
  const EmissiveTriangle& chosen = world.emissive_triangles[pick.item];
  const Hit place{chosen.instance, chosen.triangle, sample_triangle(u)};
  const MeshPoint point(world.scene(), place);
  const PlacedTriangle triangle = place_triangle(point.instance, place.triangle);
  const Float3 normal = triangle.normal();
  const Float3 offset = triangle.point(place.barycentrics) - surface.position;
  const bool front_face = dot(normal, offset) < 0;

  // The ray ends just clear of the emitter, as it starts just clear of the surface.
  const Float3 to_end = offset + normal * (front_face ? triangle.safe_offset(normal) : -triangle.safe_offset(normal));
  return {normalize(offset), point.emission(front_face) * point.coverage(),
          pick.probability * solid_angle_pdf(triangle, offset), surface.shadow_ray(normalize(to_end), length(to_end))};
}

// Of sample_emissive_triangle() choosing this vertex.
LP_HD float emissive_triangle_pdf(const World& world, const Receiver& from, const PathVertex& vertex) {
  const Hit& hit = vertex.hit;
  const int leaf = world.emissive_triangles[world.first_emissive_triangle[hit.instance] + hit.triangle].leaf_node;
  if (leaf == kNone) return 0;
  return world.emissive_tree.probability(from, leaf) *
         solid_angle_pdf(place_triangle(world.scene().instances[hit.instance], hit.triangle),
                         vertex.point.surface.position - from.position);
}

LP_HD EmitterSample sample_sky(const World& world, const Surface<float>& surface, SobolSampler& sampler) {
  const SkyView::Sample sample = world.sky.sample(sampler.next_2d());
  return {sample.direction, world.sky.radiance(world.scene(), sample.direction), sample.pdf,
          surface.ray_along(sample.direction)};
}

}  // namespace lightproof
