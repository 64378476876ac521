// This file traces single rays and packets through Embree.
#pragma once

#include <embree4/rtcore.h>

#include "scene/mesh_point.h"

namespace lightproof::internal {

// Carries what the alpha test needs through Embree to the filter function.
struct EmbreeContext {
  RTCRayQueryContext embree{};
  const SceneView* scene;
  Cutout cutout;
  RayGoal goal;

  EmbreeContext(const SceneView& scene, Cutout cutout, RayGoal goal = RayGoal::kSurface)
      : scene(&scene), cutout(cutout), goal(goal) {
    rtcInitRayQueryContext(&embree);
  }
};

// Holds the scene of baked triangles and the scene of placed instances. Either may be null.
using EmbreeScenes = std::array<RTCScene, 2>;

inline Hit to_hit(const RTCHit& hit, float t) {
  const unsigned instance = hit.instID[0] == RTC_INVALID_GEOMETRY_ID ? hit.geomID : hit.instID[0];
  return {static_cast<int>(instance), static_cast<int>(hit.primID), {hit.u, hit.v}, t};
}

// Matches the layout of RTCRay, RTCRay4, RTCRay8 or RTCRay16, with a Real for each field.
template <class Real>
struct EmbreeRay {
  Vec3<Real> origin;
  Real t_min;
  Vec3<Real> direction;
  Real time;
  Real t_max;
  Bits<Real> mask, id, flags;

  explicit EmbreeRay(const Ray<Real>& ray)
      : origin(ray.origin),
        t_min(0),
        direction(ray.direction),
        time(0),
        t_max(ray.t_max),
        mask(~0U),
        id(0U),
        flags(0U) {}
};

// Matches the layout of RTCRayHit and its packet forms.
template <class Real>
struct EmbreeRayHit {
  EmbreeRay<Real> ray;
  Vec3<Real> normal;
  Vec2<Real> barycentrics;
  Bits<Real> triangle = 0U, geometry = ~0U, instance = ~0U, instance_part = ~0U;
};

template <class Real>
Real all_ones_where(Mask<Real> mask) {
  return select(mask, Real(std::bit_cast<float>(~0U)), Real(0));
}

template <bool kCoherent, class Real>
Hits<Real> embree_intersect(const EmbreeScenes& scenes, EmbreeContext context, const Ray<Real>& ray,
                            Mask<Real> active) {
  alignas(64) EmbreeRayHit<Real> query{EmbreeRay<Real>(ray)};
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.context = &context.embree;
  if (kCoherent && kLanes<Real> > 1) arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  const Real lanes = all_ones_where<Real>(active);
  [[maybe_unused]] const auto* valid = reinterpret_cast<const int*>(&lanes);
  for (RTCScene scene : scenes) {
    if (scene == nullptr || !any(active)) continue;
    if constexpr (kLanes<Real> == 1) rtcIntersect1(scene, reinterpret_cast<RTCRayHit*>(&query), &arguments);
    if constexpr (kLanes<Real> == 4) rtcIntersect4(valid, scene, reinterpret_cast<RTCRayHit4*>(&query), &arguments);
    if constexpr (kLanes<Real> == 8) rtcIntersect8(valid, scene, reinterpret_cast<RTCRayHit8*>(&query), &arguments);
    if constexpr (kLanes<Real> == 16) rtcIntersect16(valid, scene, reinterpret_cast<RTCRayHit16*>(&query), &arguments);
  }
  return {select(query.instance == ~0U, query.geometry, query.instance), query.triangle, query.barycentrics,
          query.ray.t_max};
}

template <bool kCoherent, class Real>
Mask<Real> embree_occluded(const EmbreeScenes& scenes, EmbreeContext context, const Ray<Real>& ray, Mask<Real> active) {
  alignas(64) EmbreeRay<Real> query(ray);
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.context = &context.embree;
  if (kCoherent && kLanes<Real> > 1) arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  for (RTCScene scene : scenes) {
    const Mask<Real> pending = active && query.t_max > 0.0f;
    if (scene == nullptr || !any(pending)) continue;
    const Real all_ones_if_pending = all_ones_where<Real>(pending);
    [[maybe_unused]] const auto* valid = reinterpret_cast<const int*>(&all_ones_if_pending);
    if constexpr (kLanes<Real> == 1) rtcOccluded1(scene, reinterpret_cast<RTCRay*>(&query), &arguments);
    if constexpr (kLanes<Real> == 4) rtcOccluded4(valid, scene, reinterpret_cast<RTCRay4*>(&query), &arguments);
    if constexpr (kLanes<Real> == 8) rtcOccluded8(valid, scene, reinterpret_cast<RTCRay8*>(&query), &arguments);
    if constexpr (kLanes<Real> == 16) rtcOccluded16(valid, scene, reinterpret_cast<RTCRay16*>(&query), &arguments);
  }
  return active && query.t_max == -kInfinity;
}

}  // namespace lightproof::internal
