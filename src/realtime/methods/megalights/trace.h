// These kernels find each sample's visibility, by a ray or by a shadow map.
#pragma once

#include "realtime/methods/megalights/frame.h"
#include "realtime/stages/shadow_maps/look_up.h"
#include "realtime/stages/shadow_rays.h"

namespace lightproof::internal::megalights {

// This kernel traces the shadow ray in each slot of each sampled pixel.
struct TraceSamples : FrameView {
  static constexpr int kResidentBlocks = 7;

  template <class Real>
  LP_HD void run(int first) const {
    const int first_block = block_of_sample(first);
    Bits<Real> pixels = 0U;
    LightSample<Real> target;
    Vec4<Real> mounting;  // w is 1 where there is a ray to trace.
    int sample_count = 0;
    for (int i = 0; i < kLanes<Real>; ++i) {
      const int index = sampled_pixel(first_block + i);
      set_lane(pixels, i, static_cast<uint32_t>(index));
      const Sample sample = samples[first + i];
      if (sample.light == kNone || !gbuffer.has_surface(index)) continue;
      const Light& light = scene.lights[sample.light];
      if (uses_map(light)) continue;
      ++sample_count;
      if (!light.casts_shadows) continue;
      const LightSample<float> one = sample_light_point_for(*this, index, light, sample.source_numbers());
      set_lane(target.direction, i, one.direction);
      set_lane(target.distance_m, i, one.distance_m);
      set_lane(mounting, i, Vec4<float>{light.mounting, 1});
    }
    if (sample_count == 0) return;
    RayCounts rays;
    const Mask<Real> traced = mounting.w > 0.0f;
    const Mask<Real> visible =
        is_visible<false>(*this, gbuffer.surfaces<Real>(pixels, true), target, mounting.xyz, traced, rays);
    for_each_lane<Real>(traced && !visible, [&](int i) { samples[first + i].weight = 0; });
    if (counters == nullptr) return;
    counters->rays.add(first, sample_count);
    counters->screen_traces.add(first, rays.screen);
    counters->world_rays.add(first, rays.world);
    counters->distant_screen_traces.add(first, rays.distant);
  }
};

// This kernel tests each slot of each sampled pixel against its light's shadow map. It runs twice: first to mark pages,
// and again once they are drawn.
struct LookUpSamples : FrameView {
  LP_HD void operator()(int item) const {
    const int index = sampled_pixel(block_of_sample(item));
    const Sample sample = samples[item];
    if (sample.light == kNone || !gbuffer.has_surface(index) || !uses_map(scene.lights[sample.light])) return;
    const Surface<float> surface = gbuffer.surface(index, true);
    const LightSample<float> target =
        sample_light_point_for(*this, index, scene.lights[sample.light], sample.source_numbers());
    const bool lit = is_lit_by_map(*this, sample.light, surface, target, to_unit(hash(noise.seed, item, noise.frame)));
    if (maps.is_marking) return;
    if (!lit) samples[item].weight = 0;
    if (counters != nullptr) counters->map_look_ups.add(item, 1);
  }
};

}  // namespace lightproof::internal::megalights
