// The exact light model makes an unbiased estimate of a light from one ray.
#pragma once

#include "core/random.h"
#include "shading/bsdf.h"
#include "shading/light_source.h"

namespace lightproof::internal {

// Returns how often to draw from the specular lobe rather than the source: up to half the time, where the source
// overlaps a lobe that is narrower than itself.
// The result is in steps of 1/256, which a 16-bit random number hits exactly.
LP_HD float lobe_sampling_odds(const Light& light, const Bsdf<float>& bsdf, const LightOffset<float>& offset) {
  if (light.is_delta() || bsdf.specular_importance() == 0) return 0;
  const float sine =
      min(light.shape == LightShape::kDirectional ? light.radius : light.bounding_radius_m / offset.distance_m, 1.0f);
  const auto overlap = [&](const Ggx<float>& lobe) {
    return lobe.reflection(lobe.nearest_to_mirror(offset.direction, sine)).pdf;
  };
  const float peak_pdf = max(overlap(bsdf.base), bsdf.surface.layers.coat > 0 ? overlap(bsdf.coat()) : 0);
  return floor(128 * (1 - power_heuristic(peak_pdf * kPi * square(sine)))) / 256;
}

struct ExactSample {
  Float3 direction;
  float distance_m = 0;
  Lobes<float> value;  // The value leaves out the shadow.
};

// The two ways of drawing are combined by Veach's one-sample balance heuristic.
LP_OUTLINE ExactSample sample_exactly(const SceneView& scene, const Light& light, const Surface<float>& surface,
                                      Float3 u) {
  const Bsdf<float> bsdf(surface);
  const LightOffset<float> offset(light, surface.position);
  const float odds = lobe_sampling_odds(light, bsdf, offset);
  const float u_lobe = to_unit(mix_bits(static_cast<uint32_t>(u.z * 0x1p24f)));
  const bool from_lobe = decide(u.z, odds);
  const Float3 glossy_direction = from_lobe ? bsdf.sample_specular({u.x, u.y}, u_lobe) : Float3();
  if (from_lobe && length_squared(glossy_direction) == 0) return {};
  const SourceSamples<float> drawn =
      sample_source(scene, light, surface.position, offset, u, true, from_lobe ? &glossy_direction : nullptr);
  const LightSample<float>& sample = from_lobe ? drawn.glossy_sample : drawn.own;
  if (max_component(sample.weight) == 0) return {};
  const Scattering<float> scattering = bsdf.evaluate(sample.direction);
  const Rgb intensity = intensity_towards(scene, light, surface.position, attenuation(light, offset), true);
  const float relative_pdf = 1 - odds + odds * scattering.specular_pdf * sample.inverse_pdf;
  return {sample.direction, sample.distance_m,
          apply_lobe_scales(light, scattering.value) * (sample.weight * intensity / relative_pdf)};
}

}  // namespace lightproof::internal
