// All that the reference's kernels know of a scene: its surfaces and its three kinds of emitter.
#pragma once

#include "device/tracer.h"
#include "shading/surface_at.h"
#include "transport/light_tree.h"
#include "transport/sky.h"

namespace lightproof::internal {

// All that a sample of an emissive triangle needs, unless its light varies over it.
template <class Real>
struct TriangleLamp {
  Vec3<Real> corner, first_edge, second_edge;
  Vec3<Real> normal;
  Vec3<Real> emission;
  Real area_m2 = 0;
  Real offset_m = 0;    // that takes a ray's end clear of it
  Real back_share = 0;  // of the front's emission
  Real varies = 0;
};

struct EmissiveTriangle {
  int instance = 0;
  int triangle = 0;
  int leaf_node = kNone;  // none for one without area
};

struct World {
  Tracer solid;
  Tracer transparent;  // blended surfaces and thin glass; the opaque pass has none
  LightTreeView lights;
  LightTreeView emissive_tree;
  const EmissiveTriangle* emissive_triangles = nullptr;
  const TriangleLamp<float>* lamps = nullptr;    // for each of those
  const int* first_emissive_triangle = nullptr;  // for each instance that emits
  SkyView sky;
  bool has_area_lights = false;

  LP_HD const SceneView& scene() const { return solid.scene; }
};

// Far more than any real stack of panes, and a bound on the work that a ray can cause.
inline constexpr int kMaxTransparentCrossings = 1024;

LP_OUTLINE Rgb transparent_transmittance(const World& world, Ray<float> ray) {
  Rgb transmittance(1);
  for (int crossed = 0; crossed < kMaxTransparentCrossings && max_component(transmittance) > 0; ++crossed) {
    const Hit hit = ray.t_max > 0 ? world.transparent.intersect(ray) : Hit{};
    if (!hit.found()) return transmittance;
    const Crossing crossing = cross_transparent(world.scene(), hit, ray);
    transmittance *= crossing.transmittance;
    ray = crossing.onward;
  }
  return {};
}

// The share of light that gets along each ray, of those that are `clear` of solid surfaces.
template <bool kWithTransparent, bool kTogether, class Real>
LP_HD Vec3<Real> transparent_transmittance(const World& world, const Ray<Real>& ray, Mask<Real> clear) {
  Vec3<Real> result(select(clear, Real(1), Real(0)));
  if (kWithTransparent && !world.transparent.empty) {
    // One more packet query spares most lanes the scalar walk.
    const Mask<Real> dimmed = kLanes<Real> > 1 ? world.transparent.occluded<kTogether>(ray, clear) : clear;
    for_each_lane<Real>(
        dimmed, [&](int i) { set_lane(result, i, transparent_transmittance(world, get_lane<Ray<float>>(ray, i))); });
  }
  return result;
}

// The same for any ray.
template <bool kWithTransparent, class Real>
LP_HD Vec3<Real> transmittance(const World& world, const Ray<Real>& ray, Mask<Real> active) {
  return transparent_transmittance<kWithTransparent, false>(world, ray, active && !world.solid.occluded(ray, active));
}

}  // namespace lightproof::internal
