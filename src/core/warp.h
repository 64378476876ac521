// These functions map uniform samples from the unit square to other domains.
#pragma once

#include "core/vector.h"

namespace lightproof::internal {

// Samples the unit disc uniformly.
template <class Real = float>
LP_HD Vec2<Real> sample_disc(Vec2<Real> u) {
  const SinCos<Real> angle = sin_cos_turns(u.y);
  return Vec2<Real>{angle.cos, angle.sin} * sqrt(u.x);
}

// Samples the hemisphere about +z, with density cos(theta) / pi.
template <class Real>
LP_HD Vec3<Real> sample_cosine_hemisphere(Vec2<Real> u) {
  const Vec2<Real> disc = sample_disc(u);
  return {disc.x, disc.y, safe_sqrt(1.0f - u.x)};
}

// Samples a cone about +z uniformly. Its size is given as 1 - cos(half angle), which stays precise for a narrow cone.
template <class Real>
LP_HD Vec3<Real> sample_cone(Vec2<Real> u, Real one_minus_cos_max) {
  const Real one_minus_cos = u.x * one_minus_cos_max;
  const Real sine = safe_sqrt(one_minus_cos * (2.0f - one_minus_cos));
  const SinCos<Real> angle = sin_cos_turns(u.y);
  return {sine * angle.cos, sine * angle.sin, 1.0f - one_minus_cos};
}

// Samples a triangle uniformly, and returns the barycentric weights of its second and third corners.
template <class Real>
LP_HD Vec2<Real> sample_triangle(Vec2<Real> u) {
  const Real root = sqrt(u.x);
  return {root * (1.0f - u.y), root * u.y};
}

// Samples an isotropic Gaussian of unit standard deviation, truncated at four deviations.
template <class Real>
LP_HD Vec2<Real> sample_gaussian(Vec2<Real> u) {
  constexpr float kMassWithinCutoff = 0.99966454f;  // This is 1 - exp(-8).
  const SinCos<Real> angle = sin_cos_turns(u.y);
  return Vec2<Real>{angle.cos, angle.sin} * sqrt(-2.0f * log1p(-u.x * kMassWithinCutoff));
}

// Decides an event of the given probability, and stretches `u` back to [0, 1) for the next decision.
template <class Real>
LP_HD Mask<Real> decide(Real& u, Real probability) {
  const Mask<Real> happened = u < probability;
  u = min(select(happened, u, u - probability) / max(select(happened, probability, 1.0f - probability), kTiny),
          kOneBelow);
  return happened;
}

// Returns a strategy's weight by Veach's power heuristic. `pdf_ratio` is the other strategy's density over its own.
template <class Real>
LP_HD Real power_heuristic(Real pdf_ratio) {
  return 1.0f / (1.0f + square(pdf_ratio));
}

}  // namespace lightproof::internal
