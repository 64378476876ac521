// This file samples sources that fill a cone of directions: spheres, the sun's disc, and the spheres that form a tube.
#pragma once

#include "core/warp.h"
#include "shading/light_emission.h"
#include "shading/light_sample.h"

namespace lightproof::internal {

// Describes a tube's axis as seen from a point.
template <class Real>
struct TubeAxis {
  Vec3<Real> to_foot;   // This runs from the point to the nearest point on the axis.
  Real start_m, end_m;  // The tube's ends lie this far along the axis from that nearest point.

  LP_HD TubeAxis(const Light& light, const Vec3<Real>& point) {
    const Vec3<Real> to_centre = Vec3<Real>(light.position) - point;
    const Real centre_m = dot(to_centre, light.up);
    to_foot = to_centre - Vec3<Real>(light.up) * centre_m;
    start_m = centre_m - light.half_height_m;
    end_m = centre_m + light.half_height_m;
  }
};

template <class Real>
class RoundSource {
 public:
  // A tube is a row of spheres that share its intensity. `u_along` picks one sphere, and other shapes ignore it.
  LP_HD RoundSource(const Light& light, const Vec3<Real>& point, const LightOffset<Real>& offset, Real u_along)
      : axis_(offset.direction), distance_m_(offset.distance_m) {
    if (light.shape == LightShape::kDirectional) {
      sine_ = light.radius;
      set_cone(1.0f);
      return;
    }
    const Real share = light.shape == LightShape::kTube ? pick_along_tube(light, point, u_along) : Real(1);
    sine_ = light.radius / distance_m_;
    set_cone(share / square(max(distance_m_, light.radius)));
  }

  LP_HD LightSample<Real> sample(Vec2<Real> u) const {
    const Vec3<Real> local = sample_cone(u, one_minus_cos_);
    return towards(Frame<Real>::around(axis_).to_world(local), local.z, square(local.x) + square(local.y), true);
  }

  LP_HD LightSample<Real> along(const Vec3<Real>& direction) const {
    const Real cosine = dot(direction, axis_);
    const Real sine_squared = length_squared(cross(direction, axis_));
    return towards(direction, cosine, sine_squared, sine_ > 1.0f || (cosine > 0.0f && sine_squared < square(sine_)));
  }

 private:
  // From inside a sphere, its surface glows in every direction.
  LP_HD void set_cone(Real falloff) {
    const Real one_plus_cos = 1.0f + safe_sqrt(1.0f - square(sine_));
    one_minus_cos_ = select(sine_ > 1.0f, Real(2), square(sine_) / one_plus_cos);
    weight_ = falloff * select(sine_ > 1.0f, Real(4), 2.0f / one_plus_cos);
  }

  // Picks a sphere and returns its weight. Equiangular sampling cancels the inverse square (Kulla and Fajardo 2012).
  LP_HD Real pick_along_tube(const Light& light, const Vec3<Real>& point, Real u) {
    const TubeAxis<Real> tube(light, point);
    const float length_m = 2 * light.half_height_m;
    // Any positive height gives a valid density; the floor keeps it sane on the axis and within the tube.
    const Real height_m = sqrt(length_squared(tube.to_foot) + square(max(light.radius, 1e-3f * length_m)));
    const Real span = atan2(length_m * height_m, square(height_m) + tube.start_m * tube.end_m);
    // The sine rule gives the distance from the start with no difference of nearly equal tangents.
    const SinCos<Real> turn = sin_cos_turns(u * span * (0.5f * kInvPi));
    const Real from_start_m = (square(height_m) + square(tube.start_m)) * turn.sin /
                              max(height_m * turn.cos - tube.start_m * turn.sin, kTiny);
    const Real along_m = tube.start_m + min(from_start_m, length_m);
    const Vec3<Real> offset = tube.to_foot + Vec3<Real>(light.up) * along_m;
    distance_m_ = max(length(offset), 1e-10f);
    axis_ = offset / distance_m_;
    return span * (square(height_m) + square(along_m)) / (height_m * length_m);
  }

  LP_HD LightSample<Real> towards(const Vec3<Real>& direction, Real cosine, Real sine_squared, Mask<Real> hits) const {
    const Real half_chord = safe_sqrt(square(sine_) - sine_squared);
    const Real to_surface = cosine + select(sine_ > 1.0f, half_chord, -half_chord);
    return {direction, select(distance_m_ < kFarAwayM, distance_m_ * to_surface, distance_m_),
            Vec3<Real>(select(hits, weight_, Real(0))), 2 * kPi * one_minus_cos_};
  }

  Vec3<Real> axis_;
  Real distance_m_;
  Real sine_ = 0;  // This is the sine of the cone's half angle. It exceeds 1 inside the sphere.
  Real one_minus_cos_ = 0;
  Real weight_ = 0;
};

}  // namespace lightproof::internal
