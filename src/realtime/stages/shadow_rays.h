// A shadow ray is a short screen trace, then a world ray, and then a screen trace for the objects that were culled.
#pragma once

#include "realtime/stages/one_light.h"
#include "realtime/stages/screen_trace.h"

namespace lightproof::internal {

struct RayCounts {
  int screen = 0, world = 0, distant = 0;
};

// `kCoherent` means the same as for a Tracer.
template <bool kCoherent, class Real>
LP_HD Mask<Real> is_blocked(const DeferredView& frame, const Ray<Real>& ray, Mask<Real> active, RayCounts& counts) {
  constexpr float kDistantReachM = 1e4f;
  const DeferredSettings& shared = frame.shared;
  ScreenTrace<Real> near;
  if (shared.screen_traces != 0) {
    counts.screen += count_set(active);
    near = trace_screen(frame.gbuffer,
                        Ray<Real>{ray.origin, ray.direction, min(ray.t_max, shared.screen_distance_cm * kMetresPerCm)},
                        {frame.gbuffer.reversed_z, shared.screen_steps, shared.screen_thickness}, active);
  }
  // Starting where the screen trace left off is what spares a surface the shadow of its own proxy.
  const Ray<Real> rest{ray.origin + ray.direction * near.clear_m, ray.direction, ray.t_max - near.clear_m};
  active = active && !near.blocked && rest.t_max > 0.0f;
  counts.world += count_set(active);
  const Mask<Real> in_world = frame.shadow_casters.occluded<kCoherent>(rest, active);
  active = active && !in_world;
  if (frame.culled_reversed_z == nullptr || !any(active)) return near.blocked || in_world;
  counts.distant += count_set(active);
  const ScreenTrace<Real> distant =
      trace_screen(frame.gbuffer, Ray<Real>{rest.origin, rest.direction, min(rest.t_max, kDistantReachM)},
                   {frame.culled_reversed_z, shared.screen_steps, shared.distant_thickness}, active);
  return near.blocked || in_world || distant.blocked;
}

// Returns whether a surface sees a point on a light.
template <bool kCoherent, class Real>
LP_HD Mask<Real> is_visible(const DeferredView& frame, const Surface<Real>& surface, const LightSample<Real>& target,
                            const Vec3<Real>& mounting, Mask<Real> active, RayCounts& counts) {
  active = active && leaves_surface(surface, target);
  if (!any(active)) return false;
  Ray<Real> ray =
      surface.shadow_ray(target.direction, target.distance_m, mounting, frame.shared.normal_bias_cm * kMetresPerCm);
  ray.t_max = ray.t_max - frame.shared.end_bias_cm * kMetresPerCm;
  return active && !is_blocked<kCoherent>(frame, ray, active, counts);
}

// This kernel keeps the reversed Z of each pixel that shows a culled object, for the distant screen traces.
struct KeepCulledDepth : DeferredView {
  LP_HD void operator()(int index) const {
    const Int2 p = gbuffer.tiling.pixel(index);
    if (!gbuffer.tiling.contains(p)) return;
    const bool culled =
        gbuffer.has_surface(index) && shadow_casters.scene.absent_instances[gbuffer.instance[index]] != 0;
    culled_reversed_z[gbuffer.tiling.in_rows(p)] =
        culled ? gbuffer.camera.reversed_z(gbuffer.depth[index]) : -kInfinity;
  }
};

}  // namespace lightproof::internal
