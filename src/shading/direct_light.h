// This file estimates, without bias, the light that one source sends to the viewer by way of one surface.
#pragma once

#include "core/subgroup.h"
#include "shading/bsdf.h"
#include "shading/light_source.h"

namespace lightproof::internal {

// A glossy sample is a direction drawn from the specular lobe. Lights block nothing, so one sample serves all lights.
template <class Real>
struct GlossySample {
  Vec3<Real> direction;
  Vec3<Real> value;  // This is the specular lobe's value.
  Real pdf = 0;
};

template <class Real>
LP_HD GlossySample<Real> sample_glossy_lobe(const Bsdf<Real>& bsdf, Vec2<Real> u, Real u_lobe) {
  const Mask<Real> glossy = bsdf.specular_importance() > 0.0f;
  if (!any(glossy)) return {};
  const Vec3<Real> direction = select(glossy, bsdf.sample_specular(u, u_lobe), Vec3<Real>());
  const Scattering<Real> scattering = bsdf.evaluate(direction);
  return {direction, scattering.value.specular, scattering.specular_pdf};
}

// Holds all that an estimate needs from its light, so that each lane of a packet can use a different light.
template <class Real>
struct LightDraw {
  SourceSamples<Real> samples;
  Vec3<Real> intensity;  // This is zero where the light does not reach.
  Vec3<Real> mounting;
  Real diffuse_scale = 0, specular_scale = 0;
  Real casts_shadows = 0;
};

// Samples a light from `point`. Delta lights use neither `u` nor the glossy sample's direction. `kIsPoint` promises a
// delta light, and compiles out the code for other lights.
template <bool kIsPoint = false, class Real>
LP_HD LightDraw<Real> draw_from_light(const SceneView& scene, const Light& light, const Vec3<Real>& point,
                                      const Vec3<Real>& glossy_direction, const Vec3<Real>& u, Mask<Real> active) {
  const LightOffset<Real> offset(light, point);
  const Real attenuated = attenuation(light, offset);
  active = active && attenuated > 0.0f;
  if (!any(active)) return {};
  return {kIsPoint ? sample_point(offset) : sample_source(scene, light, point, offset, u, active, &glossy_direction),
          select(active, intensity_towards(scene, light, point, attenuated, active), Vec3<Real>()),
          light.mounting,
          light.diffuse_scale,
          light.specular_scale,
          light.casts_shadows ? 1.0f : 0.0f};
}

// Shades a light sample. The specular lobe combines it with the glossy sample by the power heuristic. `shadow(ray,
// mask)` returns each ray's transmittance. With `kCoherent`, either all of a subgroup's lanes call `shadow`, or none
// does.
template <bool kCoherent = false, class Real, class Shadow>
LP_HD Lobes<Real> shade_draw(const LightDraw<Real>& draw, const Bsdf<Real>& bsdf,
                             const GlossySample<Real>& glossy_sample, Shadow shadow) {
  const auto some = [](Mask<Real> mask) { return kCoherent ? subgroup_ballot(mask) != 0 : any(mask); };
  if (!some(max_component(draw.intensity) > 0.0f)) return {};
  const LightSample<Real>& own = draw.samples.own;
  const Scattering<Real> scattering = bsdf.evaluate(own.direction);
  Lobes<Real> response{scattering.value.diffuse,
                       scattering.value.specular * power_heuristic(scattering.specular_pdf * own.inverse_pdf)};
  LightSample<Real> sample = own;
  Lobes<Real> result;
  // One loop for both rays keeps one copy of the traversal in a kernel.
  for (bool is_glossy = false;; is_glossy = true) {
    const Lobes<Real> unshadowed =
        Lobes<Real>{response.diffuse * draw.diffuse_scale, response.specular * draw.specular_scale} *
        (sample.weight * draw.intensity);
    const Mask<Real> lit = max_component(unshadowed.total()) > 0.0f;
    const Mask<Real> traced = lit && draw.casts_shadows > 0.0f;
    Vec3<Real> arriving(1.0f);
    if (some(traced))
      arriving =
          select(traced, shadow(bsdf.surface.shadow_ray(sample.direction, sample.distance_m, draw.mounting), traced),
                 arriving);
    result += select(lit, unshadowed * arriving, Lobes<Real>{});
    sample = draw.samples.glossy_sample;
    if (is_glossy || !some(glossy_sample.pdf * max_component(sample.weight) > 0.0f)) return result;
    const Real ratio = glossy_sample.pdf * sample.inverse_pdf;
    response = {{}, glossy_sample.value * (ratio * power_heuristic(ratio))};
  }
}

template <class Real, class Shadow>
LP_HD Lobes<Real> estimate_light(const SceneView& scene, const Light& light, const Bsdf<Real>& bsdf,
                                 const GlossySample<Real>& glossy_sample, const Vec3<Real>& u, Mask<Real> active,
                                 Shadow shadow) {
  return shade_draw(draw_from_light(scene, light, bsdf.surface.position, glossy_sample.direction, u, active), bsdf,
                    glossy_sample, shadow);
}

}  // namespace lightproof::internal
