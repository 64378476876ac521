// This file declares what every method's kernels see of a frame. Each method extends the view with its own data.
#pragma once

#include "realtime/gbuffer_view.h"
#include "realtime/light_tally.h"
#include "realtime/stages/analytic_light.h"
#include "realtime/stages/exact_light.h"
#include "realtime/stages/settings.h"
#include "realtime/stages/shadow_map_view.h"
#include "realtime/stages/tables.h"

namespace lightproof::internal {

// This texel holds lighting divided by albedo, in YCoCg.
struct DemodulatedTexel {
  Float4 diffuse;   // After shading, w is 1 where there is a surface. In the history, w is the mean square of Y.
  Float4 specular;  // After shading, w is the confidence. In the history, w is the mean square of Y.
};

struct alignas(16) HistoryState {
  float diffuse_frames = 0, specular_frames = 0;
  float confidence = 0;         // This confidence comes from this frame's samples.
  float lagged_confidence = 0;  // The filters go by this confidence, which comes from last frame's samples.
};

enum class Noise : uint8_t {
  kSelection,
  kSourceU,
  kSourceV,
  kHistoryTile,
  kUpsampling,
  kSpatialRotation,
  kSubpixel,
  kReplay
};

struct WorkCounters {
  LP_HD void add_shadow_ray(int item, int screen_count, int distant_count, int world_count) {
    rays.add(item, 1);
    screen_traces.add(item, screen_count);
    distant_screen_traces.add(item, distant_count);
    world_rays.add(item, world_count);
  }

  Counter lights_weighted, rays, screen_traces, world_rays, distant_screen_traces, unsampled_rays, map_look_ups,
      volume_rays;
};

// Returns 1 on a surface's own plane, and falls to 0 at a distance of `tolerance` times the surface's depth.
LP_HD float plane_weight(const Float3& position, const Float4& normal_and_depth, const Float3& other, float tolerance) {
  return saturate(1 - abs(dot(other - position, normal_and_depth.xyz)) / (tolerance * normal_and_depth.w));
}

struct DeferredView {
  DeferredSettings shared{};
  SceneView scene;
  GBufferView gbuffer;
  Tracer shadow_casters;
  // This holds, in rows, the reversed Z of the objects culled from the shadow casters. It is null if there are none.
  float* culled_reversed_z = nullptr;
  ShadowMapsView maps;
  const LtcEntry* ltc = nullptr;
  BlueNoise noise;
  float exposure = 1;
  bool has_history = false;

  DemodulatedTexel* shaded = nullptr;
  DemodulatedTexel* previous = nullptr;  // This buffer is free for other uses once the frame is filtered.
  const HistoryState* previous_state = nullptr;
  DemodulatedTexel* accumulated = nullptr;
  HistoryState* state = nullptr;
  LitTexel* lit = nullptr;
  WorkCounters* counters = nullptr;  // This is null in frames that are not counted.
  LightTallyView tally;
  float* unsampled = nullptr;  // For a replay, this receives the luminance from the unsampled lights, in rows.

  LP_HD bool uses_map(const Light& light) const { return maps.are_on && shared.gives_a_map_to(light); }
  LP_HD uint32_t seed_at(int item) const { return hash(noise.seed, item, noise.frame); }

  // Hands a pixel's lighting to the denoiser, for a method that has no confidence to offer.
  LP_HD void set_shaded(int index, const Surface<float>& s, const Lobes<float>& lighting) const {
    const Lobes<float> albedo = albedos(s, make_ltc_lobe(ltc, s.normal, s.view, s.alpha));
    shaded[index] = {{to_ycocg(lighting.diffuse / albedo.diffuse), 1},
                     {to_ycocg(lighting.specular / albedo.specular), 0}};
  }

  // Returns the albedos that the filters divide lighting by, so that they do not blur textures.
  template <class Real>
  static LP_HD Lobes<Real> albedos(const Surface<Real>& s, const LtcLobe<Real>& lobe) {
    const Vec3<Real> floor(0.01f);
    return {max(s.diffuse + s.layers.subsurface, floor),
            max(lobe.albedo(s.f0, s.f90) + Vec3<Real>(kCoatF0 * s.layers.coat), floor)};
  }
};

}  // namespace lightproof::internal
