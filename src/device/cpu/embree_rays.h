// Single rays and packets through Embree.
#pragma once

#include <embree4/rtcore.h>

#include "scene/mesh_point.h"

namespace lightproof {

// Carries what the alpha test needs through Embree to the filter function.
struct EmbreeContext {
  RTCRayQueryContext embree{};
  const SceneView* scene;
  Cutout cutout;

  EmbreeContext(const SceneView& scene, Cutout cutout) : scene(&scene), cutout(cutout) {
    rtcInitRayQueryContext(&embree);
  }
};

// The baked and the placed scene; either may be null.
using EmbreeScenes = std::array<RTCScene, 2>;

inline Hit to_hit(const RTCHit& hit, float t) {
  const unsigned instance = hit.instID[0] == RTC_INVALID_GEOMETRY_ID ? hit.geomID : hit.instID[0];
  return {static_cast<int>(instance), static_cast<int>(hit.primID), {hit.u, hit.v}, t};
}

// RTCRay, RTCRay4, RTCRay8 and RTCRay16, with a Real for each field.
template <class Real>
struct alignas(64) EmbreeRay {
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

inline Hit embree_intersect(const EmbreeScenes& scenes, EmbreeContext context, const Ray<float>& ray) {
  const Float3& o = ray.origin;
  const Float3& d = ray.direction;
  RTCRayHit query{{o.x, o.y, o.z, 0, d.x, d.y, d.z, 0, ray.t_max, ~0U, 0, 0}, {}};
  query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.context = &context.embree;
  for (RTCScene scene : scenes) {
    if (scene != nullptr) rtcIntersect1(scene, &query, &arguments);
  }
  return to_hit(query.hit, query.ray.tfar);
}

// A packet is expected to be coherent: neighbouring pixels to one light.
template <class Real>
Mask<Real> embree_occluded(const EmbreeScenes& scenes, EmbreeContext context, const Ray<Real>& ray, Mask<Real> active) {
  EmbreeRay<Real> query(ray);
  RTCOccludedArguments arguments;
  rtcInitOccludedArguments(&arguments);
  arguments.context = &context.embree;
  if (kLanes<Real> > 1) arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;
  for (RTCScene scene : scenes) {
    const Mask<Real> pending = active && query.t_max > 0.0f;
    if (scene == nullptr || !any(pending)) continue;
    const Real all_ones_if_pending = select(pending, Real(std::bit_cast<float>(~0U)), Real(0));
    [[maybe_unused]] const auto* valid = reinterpret_cast<const int*>(&all_ones_if_pending);
    if constexpr (kLanes<Real> == 1) rtcOccluded1(scene, reinterpret_cast<RTCRay*>(&query), &arguments);
    if constexpr (kLanes<Real> == 4) rtcOccluded4(valid, scene, reinterpret_cast<RTCRay4*>(&query), &arguments);
    if constexpr (kLanes<Real> == 8) rtcOccluded8(valid, scene, reinterpret_cast<RTCRay8*>(&query), &arguments);
    if constexpr (kLanes<Real> == 16) rtcOccluded16(valid, scene, reinterpret_cast<RTCRay16*>(&query), &arguments);
  }
  return active && query.t_max == -kInfinity;
}

}  // namespace lightproof
