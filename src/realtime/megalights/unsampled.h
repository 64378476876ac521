// Lights outside the pool: every pixel shades and shadows each of them, and the result skips the denoiser.
#pragma once

#include "realtime/megalights/shade.h"
#include "realtime/megalights/trace.h"

namespace lightproof::megalights {

// Kernel, for each pixel.
struct ShadeUnsampledLights : FrameView {
  // The engine would use a filtered shadow map. Enough rays stand in for that to leave little noise.
  static constexpr int kSoftShadowRays = 16;

  LP_HD void operator()(int index) const {
    if (!gbuffer.has_surface(index)) return;
    const Int2 pixel = gbuffer.tiling.pixel(index);
    const Surface<float> surface = gbuffer.surface(index, true);
    const Bsdf<float> bsdf(surface);
    const LtcLobes<float> lobes = make_ltc_lobes(ltc, surface);
    const Float2 shift{noise(pixel, Noise::kSourceU), noise(pixel, Noise::kSourceV)};
    Lobes<float> sum;
    int rays = 0;
    for (int i = 0; i < unsampled.count; ++i) {
      const Light& light = scene.lights[unsampled.items[i]];
      const int count = light.is_delta() ? 1 : kSoftShadowRays;
      Lobes<float> unshadowed;
      for (int k = 0; k < count; ++k) {
        const auto step = static_cast<float>(k);
        const Float3 u(fraction(shift.x + step / kSoftShadowRays), fraction(shift.y + step * 0.618034f),
                       to_unit(hash(noise.seed, index, noise.frame, k)));
        if (settings.exact_light_model != 0) {
          unshadowed = shade_unshadowed<AllFeatures, true>(*this, light, bsdf, lobes, u);
        } else if (k == 0) {
          unshadowed = shade_unshadowed<AllFeatures, false>(*this, light, bsdf, lobes, u);
        }
        if (max_component(unshadowed.total()) > 0 && is_visible(*this, index, light, u, rays)) {
          sum += unshadowed * (1 / static_cast<float>(count));
        }
      }
    }
    lit[index].diffuse.xyz += sum.diffuse;
    lit[index].specular.xyz += sum.specular;
    if (counters != nullptr) counters->unsampled_rays.add(index, rays);
  }
};

}  // namespace lightproof::megalights
