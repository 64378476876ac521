// All materials share one BSDF: Lambert plus GGX, mixed with glass, under a clear coat. docs/materials.md defines it.
//
// Values include the cosine of the light's direction. The diffuse and specular lobes are sampled apart, since a
// light's own samples serve the first well and only the second needs help from multiple importance sampling.
#pragma once

#include "shading/microfacet.h"
#include "shading/surface.h"

namespace lightproof::internal {

inline constexpr float kCoatF0 = 0.04f;

template <class Real>
struct Scattering {
  Lobes<Real> value;
  Real diffuse_pdf = 0;   // This is the density of sample_diffuse().
  Real specular_pdf = 0;  // This is the density of sample_specular().
};

template <class Real>
class Bsdf {
 public:
  // With a constant `layered` of false, the compiler drops all that concerns the layers.
  LP_HD Bsdf(const Surface<Real>& surface, bool layered)
      : surface(surface),
        layered(layered),
        base(surface.normal, surface.view, surface.alpha),
        peak_f0_(max_component(surface.f0)),
        inverse_peak_albedo_(
            1.0f / max(max_component(layered ? surface.diffuse + surface.layers.subsurface : surface.diffuse), 1e-6f)) {
  }
  LP_HD explicit Bsdf(const Surface<Real>& surface) : Bsdf(surface, any(surface.is_layered())) {}

  LP_HD Ggx<Real> coat() const { return {surface.layers.coat_normal, surface.view, surface.layers.coat_alpha}; }

  // Unreal's plain sum of Lambert and GGX can reflect more than it receives. This factor dims the diffuse lobe just
  // enough to prevent that, and is 1 elsewhere.
  LP_HD Real diffuse_headroom(Real cos_light) const {
    const Real grazing = grazing_reflectance_bound(min(cos_light, base.cos_view), surface.alpha);
    return min((1.0f - mix(peak_f0_, max(surface.f90, peak_f0_), grazing)) * inverse_peak_albedo_, 1.0f);
  }

  // Returns the fraction of light that gets in through the coat and out again.
  LP_HD Real coat_transmittance(const Vec3<Real>& light) const {
    const SurfaceLayers<Real>& layers = surface.layers;
    const Real cosine = min(abs(dot(layers.coat_normal, light)), dot(layers.coat_normal, surface.view));
    return 1.0f - layers.coat * mix(Real(kCoatF0), Real(1), grazing_reflectance_bound(cosine, layers.coat_alpha));
  }

  LP_HD Scattering<Real> evaluate(const Vec3<Real>& light) const {
    const Real cosine = dot(surface.normal, light);
    const Facet<Real> facet = base.reflection(light);
    const Real lambert = abs(cosine) * kInvPi;
    const Real dimmed_lambert = lambert * diffuse_headroom(abs(cosine));
    Scattering<Real> front{
        {surface.diffuse * dimmed_lambert, fresnel_schlick(surface.f0, surface.f90, facet.cosine) * facet.value},
        lambert,
        facet.pdf};
    if (!layered) return only_where(is_in_front(light), front);

    const SurfaceLayers<Real>& layers = surface.layers;
    const Probabilities odds = lobe_odds();
    front.value = front.value * (1.0f - layers.glass);
    const Real reflected = fresnel_dielectric(facet.cosine, layers.eta);
    front.value.specular += Vec3<Real>(layers.glass * reflected * facet.value);
    front.diffuse_pdf *= 1.0f - odds.subsurface;
    front.specular_pdf *= (1.0f - odds.coat) * (1.0f - crossing_odds(reflected));

    Scattering<Real> back{{layers.subsurface * (dimmed_lambert * (1.0f - layers.glass)), {}},
                          lambert * odds.subsurface};
    if (any(layers.glass > 0.0f && cosine < 0.0f)) {
      const Facet<Real> crossing = transmission(light);
      const Real turned_back = fresnel_dielectric(crossing.cosine, layers.eta);
      back.value.specular = layers.glass_tint * (layers.glass * (1.0f - turned_back) * crossing.value);
      back.specular_pdf = crossing.pdf * (1.0f - odds.coat) * crossing_odds(turned_back);
    }
    if (any(layers.coat > 0.0f)) {
      const Real through = coat_transmittance(light);
      const Facet<Real> top = coat().reflection(light);
      front.value = front.value * through;
      back.value = back.value * through;
      front.value.specular += fresnel_schlick(Vec3<Real>(kCoatF0), Real(1), top.cosine) * (layers.coat * top.value);
      front.specular_pdf += odds.coat * top.pdf;
    }
    return choose(is_in_front(light), front, only_where(is_behind(light), back));
  }

  // The samplers return a light direction, or the zero vector if the sample fell on the wrong side of the surface.
  LP_HD Vec3<Real> sample_diffuse(Vec2<Real> u, Real u_lobe) const {
    const Vec3<Real> light = Frame<Real>::around(surface.normal).to_world(sample_cosine_hemisphere(u));
    return select(is_in_front(light), layered ? select(u_lobe < lobe_odds().subsurface, -light, light) : light,
                  Vec3<Real>());
  }

  LP_HD Vec3<Real> sample_specular(Vec2<Real> u, Real u_lobe) const {
    const SurfaceLayers<Real>& layers = surface.layers;
    const Probabilities odds = layered ? lobe_odds() : Probabilities{};
    const Mask<Real> on_coat = layered ? decide(u_lobe, odds.coat) : Mask<Real>(false);
    const Ggx<Real> lobe(select(on_coat, layers.coat_normal, surface.normal), surface.view,
                         select(on_coat, layers.coat_alpha, surface.alpha));
    const Vec3<Real> half = lobe.sample_normal(u);
    const Vec3<Real> reflected = reflect(surface.view, half);
    const Vec3<Real> in_front = select(is_in_front(reflected), reflected, Vec3<Real>());
    if (!layered || !any(layers.glass > 0.0f)) return in_front;

    const Real cosine = dot(surface.view, half);
    const Mask<Real> crosses = !on_coat && u_lobe < crossing_odds(fresnel_dielectric(cosine, layers.eta));
    const Real cos_refracted_squared = 1.0f - (1.0f - square(cosine)) / square(layers.eta);
    const Vec3<Real> bent =
        normalize(half * (cosine / layers.eta - safe_sqrt(cos_refracted_squared)) - surface.view / layers.eta);
    const Vec3<Real> through =
        select(layers.refracts > 0.0f, select(cos_refracted_squared > 0.0f, bent, Vec3<Real>()), mirrored(reflected));
    return select(crosses, select(is_behind(through), through, Vec3<Real>()), in_front);
  }

  // These functions estimate the albedos of the two lobes, for choosing between them.
  LP_HD Real diffuse_importance() const {
    return max_component(surface.diffuse + surface.layers.subsurface) * (1.0f - surface.layers.glass);
  }
  LP_HD Real specular_importance() const { return base_specular_importance() + coat_importance(); }

  // A direction counts only if the shading and geometric normals agree on its side, or light would leak through.
  LP_HD Mask<Real> is_in_front(const Vec3<Real>& light) const {
    return dot(surface.normal, light) > 0.0f && dot(surface.geometric_normal, light) > 0.0f;
  }
  LP_HD Mask<Real> is_behind(const Vec3<Real>& light) const { return is_in_front(-light); }

  const Surface<Real>& surface;
  const bool layered;
  const Ggx<Real> base;

 private:
  // Holds the probability of sampling each layer within its lobe.
  struct Probabilities {
    Real subsurface = 0, coat = 0;
  };

  LP_HD Real reflectance_estimate(Real f0, Real f90) const {
    return mix(f0, f90, grazing_reflectance_bound(base.cos_view, surface.alpha));
  }
  LP_HD Real opaque_importance() const { return reflectance_estimate(peak_f0_, surface.f90); }
  LP_HD Real base_specular_importance() const {
    return layered ? mix(opaque_importance(), mix(max_component(surface.layers.glass_tint), Real(1), Real(0.1f)),
                         surface.layers.glass)
                   : opaque_importance();
  }
  // Returns the probability of sampling transmission, from the microfacet's own reflectance. Light that is caught in
  // glass reflects many times, and any other probability would multiply its weight each time. A faint reflection still
  // gets a tenth, because it may show something bright.
  LP_HD Real crossing_odds(Real reflectance) const {
    const Real back = max(reflectance, 0.1f);
    const Real through = surface.layers.glass * (1.0f - back) * max_component(surface.layers.glass_tint);
    return through / max(through + mix(opaque_importance(), back, surface.layers.glass), kTiny);
  }
  LP_HD Real coat_importance() const {
    return surface.layers.coat * mix(Real(0.1f), Real(1), schlick_weight(base.cos_view));
  }

  LP_HD Probabilities lobe_odds() const {
    const Real behind = max_component(surface.layers.subsurface);
    const Real below_coat = base_specular_importance();
    return {behind / max(behind + max_component(surface.diffuse), kTiny),
            coat_importance() / max(coat_importance() + below_coat, kTiny)};
  }

  LP_HD Vec3<Real> mirrored(const Vec3<Real>& v) const { return -reflect(v, surface.normal); }

  // A thin wall transmits the mirror image of its reflection, as glTF defines.
  LP_HD Facet<Real> transmission(const Vec3<Real>& light) const {
    const Mask<Real> solid = surface.layers.refracts > 0.0f;
    const Facet<Real> bent = base.refraction(light, surface.layers.eta);
    const Facet<Real> thin = base.reflection(mirrored(light));
    return {select(solid, bent.value, thin.value), select(solid, bent.pdf, thin.pdf),
            select(solid, bent.cosine, thin.cosine)};
  }

  static LP_HD Scattering<Real> choose(Mask<Real> mask, const Scattering<Real>& a, const Scattering<Real>& b) {
    return {select(mask, a.value, b.value), select(mask, a.diffuse_pdf, b.diffuse_pdf),
            select(mask, a.specular_pdf, b.specular_pdf)};
  }
  static LP_HD Scattering<Real> only_where(Mask<Real> mask, const Scattering<Real>& a) { return choose(mask, a, {}); }

  Real peak_f0_;
  Real inverse_peak_albedo_;
};

}  // namespace lightproof::internal
