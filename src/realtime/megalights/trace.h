// Visibility: 0 or 1 for each ray.
#pragma once

#include "realtime/megalights/frame.h"

namespace lightproof::megalights {

inline constexpr float kMetresPerCm = 0.01f;

// From a pixel to the point on the light that the numbers `u` choose. `ray_count` counts the rays that this takes.
LP_HD bool is_visible(const FrameView& frame, int index, const Light& light, const Float3& u, int& ray_count) {
  if (!light.casts_shadows) return true;
  const Surface<float> surface = frame.gbuffer.surface(index, true);
  LightSample<float> target;
  if (frame.settings.exact_light_model != 0) {
    // Read afresh, so that the copy above can stay in registers and lose the fields that only this needs.
    const ExactSample exact = sample_exactly(frame.scene, light, frame.gbuffer.surface(index, true), u);
    target = {exact.direction, exact.distance_m};
  } else {
    target =
        sample_source(frame.scene, light, surface.position, LightOffset<float>(light, surface.position), u, true).own;
  }
  // The surface itself is in the way, although the closed forms have already allowed for that.
  if (target.distance_m == 0 || (dot(target.direction, surface.geometric_normal) <= 0 && !surface.transmits()))
    return false;
  Ray<float> ray =
      surface.shadow_ray(target.direction, target.distance_m, frame.settings.normal_bias_cm * kMetresPerCm);
  ray.t_max -= frame.settings.end_bias_cm * kMetresPerCm;
  ++ray_count;
  return ray.t_max <= 0 || !frame.shadow_casters.occluded(ray);
}

// Kernel, for each slot of each sampled pixel.
struct TraceSamples : FrameView {
  static constexpr int kResidentBlocks = 8;

  LP_HD void operator()(int item) const {
    const int block = item % sampled_count();
    const int index = sampled_pixel(block);
    if (!gbuffer.has_surface(index)) return;
    const Sample sample = samples[item];
    if (sample.light == kNone) return;
    int rays = 0;
    if (!is_visible(*this, index, scene.lights[sample.light], sample.source_numbers(), rays)) {
      samples[item].weight = 0;
    }
    if (counters != nullptr) counters->world_rays.add(item, rays);
  }
};

}  // namespace lightproof::megalights
