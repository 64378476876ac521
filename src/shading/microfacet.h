// This file defines isotropic GGX with height-correlated Smith masking (Heitz 2014), and the Fresnel terms.
#pragma once

#include "core/warp.h"

namespace lightproof::internal {

// Returns the weight of F90 in the Fresnel approximation of Schlick 1994.
template <class Real>
LP_HD Real schlick_weight(Real cosine) {
  return fifth_power(saturate(1.0f - cosine));
}

template <class Real>
LP_HD Vec3<Real> fresnel_schlick(const Vec3<Real>& f0, Real f90, Real cosine) {
  return mix(f0, Vec3<Real>(f90), schlick_weight(cosine));
}

// Returns the unpolarised reflectance of a smooth boundary. `eta` is the far side's index over the near side's.
template <class Real>
LP_HD Real fresnel_dielectric(Real cosine, Real eta) {
  const Real cos_refracted = safe_sqrt(1.0f - (1.0f - square(cosine)) / square(eta));
  const Real parallel = (eta * cosine - cos_refracted) / max(eta * cosine + cos_refracted, kTiny);
  const Real perpendicular = (cosine - eta * cos_refracted) / max(cosine + eta * cos_refracted, kTiny);
  return 0.5f * (square(parallel) + square(perpendicular));
}

// Holds the microfacet BSDF for one pair of directions, without its Fresnel term.
template <class Real>
struct Facet {
  Real value;   // This is the BSDF times the light's cosine.
  Real pdf;     // Ggx::sample_normal() leads to this light direction with this density per steradian.
  Real cosine;  // This cosine is between the view and the microfacet's normal.
};

// Describes a rough boundary as seen from one direction.
template <class Real>
struct Ggx {
  Vec3<Real> normal, view;
  Real alpha;
  Real cos_view;
  Real view_root;

  LP_HD Ggx(const Vec3<Real>& normal, const Vec3<Real>& view, Real alpha)
      : normal(normal), view(view), alpha(alpha), cos_view(max(dot(normal, view), 1e-6f)), view_root(root(cos_view)) {}

  // Returns cos(theta) (1 + 2 Lambda), where Lambda is Smith's auxiliary function.
  LP_HD Real root(Real cosine) const { return sqrt(mix(square(cosine), Real(1), square(alpha))); }

  // Returns the normal distribution D. The sine comes from a cross product, since 1 - cos^2 has no digits left inside a
  // sharp highlight.
  LP_HD Real density(const Vec3<Real>& half) const {
    const Real spread = length_squared(cross(normal, half)) + square(alpha * dot(normal, half));
    return kInvPi * square(alpha / max(spread, 1e-12f));
  }

  LP_HD Facet<Real> reflection(const Vec3<Real>& light) const {
    const Vec3<Real> half = normalize(view + light);
    return facet(half, dot(normal, light), 0.25f);
  }

  // Refraction follows Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces". The value carries
  // radiance, and so is divided by eta^2.
  LP_HD Facet<Real> refraction(const Vec3<Real>& light, Real eta) const {
    const Vec3<Real> sum = view + light * eta;
    const Vec3<Real> half = normalize(select(dot(sum, normal) >= 0.0f, sum, -sum));
    const Real view_part = max(dot(view, half), 0.0f);
    const Real light_part = max(-dot(light, half), 0.0f);
    Facet<Real> result = facet(half, -dot(normal, light), view_part * light_part / max(length_squared(sum), 1e-12f));
    result.pdf *= square(eta);
    return result;
  }

  // Samples the distribution of visible normals: Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical
  // Caps".
  LP_HD Vec3<Real> sample_normal(Vec2<Real> u) const {
    const Frame<Real> frame = Frame<Real>::around(normal);
    const Vec3<Real> stretch(alpha, alpha, 1.0f);
    const Vec3<Real> stretched_view = normalize(frame.to_local(view) * stretch);
    return frame.to_world(normalize((sample_cone(u, 1.0f + stretched_view.z) + stretched_view) * stretch));
  }

  // Returns roughly the direction nearest the mirror direction, within the cone about `axis` whose half angle has this
  // sine.
  LP_HD Vec3<Real> nearest_to_mirror(const Vec3<Real>& axis, Real sine) const {
    const Vec3<Real> mirror = reflect(view, normal);
    const Vec3<Real> to_ray = mirror * max(dot(axis, mirror), 1e-3f) - axis;
    return normalize(axis + to_ray * min(sine * rsqrt(max(length_squared(to_ray), kTiny)), 1.0f));
  }

  // `jacobian` is the view's cosine with the facet, times solid angle of normals per solid angle of light.
  LP_HD Facet<Real> facet(const Vec3<Real>& half, Real cos_light, Real jacobian) const {
    const Real cosine = max(cos_light, 0.0f);
    const Real common = 2.0f * density(half) * jacobian;
    return {common * cosine / (cosine * view_root + cos_view * root(cosine)), common / (cos_view + view_root),
            abs(dot(view, half))};
  }
};

// Returns an upper bound on the mean Schlick weight of a GGX lobe. The bound is a fit, which tests check against the
// integral.
template <class Real>
LP_HD Real grazing_reflectance_bound(Real cosine, Real alpha) {
  return min(schlick_weight(cosine) + 0.008f, 1.0f / (1.0f + 10.0f * alpha));
}

}  // namespace lightproof::internal
