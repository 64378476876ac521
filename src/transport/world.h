// A World is all that the reference's kernels know of a scene: its surfaces and its three kinds of emitter.
#pragma once

#include "device/tracer.h"
#include "shading/surface_at.h"
#include "transport/light_tree.h"
#include "transport/sky.h"

namespace lightproof::internal {

// Holds all that sampling an emissive triangle needs, unless the emission varies over the triangle.
template <class Real>
struct TriangleLight {
  Vec3<Real> corner, first_edge, second_edge;
  Vec3<Real> normal;
  Vec3<Real> emission;
  Real area_m2 = 0;
  Real offset_m = 0;    // This offset takes a ray's end clear of the triangle.
  Real back_share = 0;  // The back emits this fraction of the front's emission.
  Real varies = 0;
};

struct EmissiveTriangle {
  int instance = 0;
  int triangle = 0;
  int leaf_node = kNone;  // This is kNone for a triangle without area.
};

struct World {
  Tracer solid;
  Tracer transparent;  // This traces blended surfaces and thin glass. It is empty in the opaque pass.
  LightTreeView lights;
  LightTreeView emissive_tree;
  const EmissiveTriangle* emissive_triangles = nullptr;
  const TriangleLight<float>* lamps = nullptr;   // Each emissive triangle has a lamp.
  const int* first_emissive_triangle = nullptr;  // This is indexed by instance, and is valid for emissive ones.
  SkyView sky;
  bool has_area_lights = false;
  bool has_absorbing_solids = false;

  LP_HD const SceneView& scene() const { return solid.scene; }
};

// This limit is far above any real stack of panes, and bounds the work that a ray can cause.
inline constexpr int kMaxTransparentCrossings = 1024;

LP_OUTLINE Rgb transparent_transmittance(const World& world, Ray<float> ray, RayGoal goal) {
  Rgb transmittance(1);
  for (int crossed = 0; crossed < kMaxTransparentCrossings && max_component(transmittance) > 0; ++crossed) {
    const Hit hit = ray.t_max > 0 ? world.transparent.intersect(ray) : Hit{};
    if (!hit.found()) return transmittance;
    const Crossing crossing = cross_transparent(world.scene(), hit, ray);
    if (goal == RayGoal::kSurface || world.scene().instances[hit.instance].casts_shadows)
      transmittance *= crossing.transmittance;
    ray = crossing.onward;
  }
  return {};
}

// Returns each ray's transmittance. `clear` marks the rays that no solid surface blocks, and the others get zero.
template <bool kWithTransparent, bool kCoherent, class Real>
LP_HD Vec3<Real> transparent_transmittance(const World& world, const Ray<Real>& ray, Mask<Real> clear,
                                           RayGoal goal = RayGoal::kLight) {
  Vec3<Real> result(select(clear, Real(1), Real(0)));
  if (kWithTransparent && !world.transparent.empty) {
    // One more packet query spares most lanes the scalar traversal.
    const Mask<Real> dimmed = kLanes<Real> > 1 ? world.transparent.occluded<kCoherent>(ray, clear, goal) : clear;
    for_each_lane<Real>(dimmed, [&](int i) {
      set_lane(result, i, transparent_transmittance(world, get_lane<Ray<float>>(ray, i), goal));
    });
  }
  return result;
}

// Returns each ray's transmittance through both solid and transparent surfaces.
template <bool kWithTransparent, class Real>
LP_HD Vec3<Real> transmittance(const World& world, const Ray<Real>& ray, Mask<Real> active,
                               RayGoal goal = RayGoal::kLight) {
  return transparent_transmittance<kWithTransparent, false>(world, ray,
                                                            active && !world.solid.occluded(ray, active, goal), goal);
}

}  // namespace lightproof::internal
