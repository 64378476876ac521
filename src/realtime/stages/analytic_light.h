// This file computes the unshadowed light that a real-time method gives a surface.
#pragma once

#include "realtime/stages/analytic_sources.h"
#include "shading/bsdf.h"

namespace lightproof::internal {

// Features say what a specialised kernel must be ready for. Leaving an unused one out changes only the cost.
template <bool kHasLayers, int kRectLevel>
struct Features {
  static constexpr bool kLayers = kHasLayers;  // The layers are clear coat and subsurface.
  static constexpr bool kRects = kRectLevel >= 1;
  static constexpr bool kUnevenRects = kRectLevel >= 2;
};
using AllFeatures = Features<true, 2>;

template <class Real>
struct LtcLobes {
  LtcLobe<Real> base, coat;
};

template <class Real>
LP_HD LtcLobes<Real> make_ltc_lobes(const LtcEntry* table, const Surface<Real>& s) {
  return {make_ltc_lobe(table, s.normal, s.view, s.alpha),
          any(s.layers.coat > 0.0f) ? make_ltc_lobe(table, s.layers.coat_normal, s.view, s.layers.coat_alpha)
                                    : LtcLobe<Real>{}};
}

template <class Real, class Source>
LP_HD Lobes<Real> shade_source(const Source& source, const Bsdf<Real>& bsdf, const LtcLobes<Real>& ltc,
                               const Vec3<Real>& to_centre) {
  const Surface<Real>& s = bsdf.surface;
  const Real lambert = kInvPi * bsdf.diffuse_headroom(abs(dot(s.normal, to_centre)));
  Lobes<Real> lobes{s.diffuse * source.irradiance(s.normal) * lambert, {}};
  if (any(s.f90 > 0.0f)) lobes.specular = source.highlight({bsdf.base, ltc.base, s.f0, s.f90});
  if (!bsdf.layered) return lobes;
  if (any(s.transmits())) lobes.diffuse += s.layers.subsurface * source.irradiance(-s.normal) * lambert;
  if (any(s.layers.coat > 0.0f)) {
    lobes = lobes * bsdf.coat_transmittance(to_centre);
    const Vec3<Real> coat = source.highlight({bsdf.coat(), ltc.coat, Vec3<Real>(kCoatF0), 1.0f}) * s.layers.coat;
    lobes.specular += select(s.layers.coat > 0.0f, coat, Vec3<Real>());
  }
  return lobes;
}

// `attenuated` is the result of attenuation(). Inactive lanes hold nothing of use.
template <class Has, class Real>
LP_HD Lobes<Real> shade_analytically(const SceneView& scene, const Light& light, const Bsdf<Real>& bsdf,
                                     const LtcLobes<Real>& ltc, const LightOffset<Real>& offset, Real attenuated,
                                     Mask<Real> active) {
  const Vec3<Real>& point = bsdf.surface.position;
  Lobes<Real> lobes;
  if (light.is_delta()) {
    lobes = bsdf.evaluate(offset.direction).value * (1.0f / offset.distance_squared);
  } else if (light.shape == LightShape::kRect) {
    if constexpr (Has::kRects) {
      lobes =
          shade_source(AnalyticRect<Real, Has::kUnevenRects>(scene, light, point, active), bsdf, ltc, offset.direction);
    }
  } else if (light.shape == LightShape::kTube) {
    lobes = shade_source(AnalyticTube<Real>(light, point), bsdf, ltc, offset.direction);
  } else {
    lobes = shade_source(AnalyticSphere<Real>(light, offset), bsdf, ltc, offset.direction);
  }
  return apply_lobe_scales(light, lobes) * intensity_towards(scene, light, point, attenuated, active);
}

}  // namespace lightproof::internal
