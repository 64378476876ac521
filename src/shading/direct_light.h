// An unbiased estimate of what one light sends to the viewer by way of one surface.
#pragma once

#include "shading/bsdf.h"
#include "shading/light_source.h"

namespace lightproof {

// A direction drawn from the specular lobe. Lights block nothing, so one such direction serves all of them.
template <class Real>
struct GlossyProbe {
  Vec3<Real> direction;
  Vec3<Real> value;  // of the specular lobe
  Real pdf = 0;
};

LP_OUTLINE_ON_CPU GlossyProbe<float> draw_glossy_probe(const Surface<float>& surface, Float2 u, float u_lobe) {
  const Bsdf<float> bsdf(surface);
  if (bsdf.specular_importance() == 0) return {};
  const Float3 direction = bsdf.sample_specular(u, u_lobe);
  if (length_squared(direction) == 0) return {};
  const Scattering<float> scattering = bsdf.evaluate(direction);
  return {direction, scattering.value.specular, scattering.specular_pdf};
}

// The specular lobe combines the light's sample with the probe by the power heuristic. `shadow(ray, mask)` gives the
// share of light that gets along each ray. Lights without extent use neither `u` nor the probe, and are exact.
template <class Real, class Shadow>
LP_HD Lobes<Real> estimate_light(const SceneView& scene, const Light& light, const Bsdf<Real>& bsdf,
                                 const GlossyProbe<Real>& probe, const Vec3<Real>& u, Mask<Real> active,
                                 Shadow shadow) {
  const Surface<Real>& surface = bsdf.surface;
  const LightOffset<Real> offset(light, surface.position);
  const Real attenuated = attenuation(light, offset);
  active = active && attenuated > 0.0f;
  if (!any(active)) return {};
  const Vec3<Real> intensity = intensity_towards(scene, light, surface.position, attenuated, active);
  const SourceSamples<Real> samples =
      sample_source(scene, light, surface.position, offset, u, active, &probe.direction);

  const auto shadowed = [&](const LightSample<Real>& sample, const Lobes<Real>& response) {
    const Lobes<Real> unshadowed = apply_lobe_scales(light, response) * (sample.weight * intensity);
    const Mask<Real> lit = active && max_component(unshadowed.total()) > 0.0f;
    if (!any(lit)) return Lobes<Real>{};
    if (!light.casts_shadows) return select(lit, unshadowed, Lobes<Real>{});
    return select(lit,
                  unshadowed * shadow(surface.shadow_ray(sample.direction, sample.distance_m, light.mounting), lit),
                  Lobes<Real>{});
  };

  Scattering<Real> scattering = bsdf.evaluate(samples.own.direction);
  scattering.value.specular *= power_heuristic(scattering.specular_pdf * samples.own.inverse_pdf);
  Lobes<Real> result = shadowed(samples.own, scattering.value);
  if (any(active && probe.pdf * max_component(samples.probe.weight) > 0.0f)) {
    const Real ratio = probe.pdf * samples.probe.inverse_pdf;
    result += shadowed(samples.probe, {{}, probe.value * (ratio * power_heuristic(ratio))});
  }
  return result;
}

}  // namespace lightproof
