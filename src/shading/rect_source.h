// This file samples a one-sided Lambertian rectangle, with its barn doors, texture, spread and outline.
#pragma once

#include "shading/light_emission.h"
#include "shading/light_sample.h"

namespace lightproof::internal {

// Holds the part of a rect that a point can see. Coordinates run along the light's right and up axes, from the point's
// projection onto the light's plane.
template <class Real>
struct VisibleRect {
  Vec2<Real> centre;  // This is the centre of the whole rect.
  Vec2<Real> low, size;
  Real height_m;  // The point lies this far in front of the plane.

  LP_HD VisibleRect(const Light& light, const Vec3<Real>& point) {
    const Vec3<Real> offset = Vec3<Real>(light.position) - point;
    centre = {dot(offset, light.right), dot(offset, light.up)};
    height_m = max(-dot(offset, light.direction), 1e-12f);
    clip(light, centre.x, light.half_width_m, low.x, size.x);
    clip(light, centre.y, light.half_height_m, low.y, size.y);
    if (light.cot_half_spread > 0) {
      // Only the disc within the spread shines on the point, so a narrow beam needs no more samples than a wide one.
      const Real reach_m = height_m / light.cot_half_spread;
      const Vec2<Real> high{min(low.x + size.x, reach_m), min(low.y + size.y, reach_m)};
      low = {max(low.x, -reach_m), max(low.y, -reach_m)};
      size = {max(high.x - low.x, 0.0f), max(high.y - low.y, 0.0f)};
    }
  }

  LP_HD Real area() const { return size.x * size.y; }

  // Returns the radiance at a place, relative to a Lambertian rect's. The spread is that of Blender's area lights.
  LP_HD Real shaping(const Light& light, Vec2<Real> place) const {
    const Real beam = max(1.0f - sqrt(dot(place, place)) / height_m * light.cot_half_spread, 0.0f);
    if (!light.is_ellipse) return beam;
    const Vec2<Real> within{(place.x - centre.x) / light.half_width_m, (place.y - centre.y) / light.half_height_m};
    return select(dot(within, within) <= 1.0f, beam * (4 * kInvPi), Real(0));
  }

  // Seen from in front of the light, a texture reads the right way round.
  LP_HD Vec2<Real> texture_uv(const Light& light, Vec2<Real> place) const {
    return {0.5f - (place.x - centre.x) * (0.5f / light.half_width_m),
            0.5f - (place.y - centre.y) * (0.5f / light.half_height_m)};
  }

 private:
  // The doors form a convex funnel, so a ray gets out just if it passes within their rim. Projecting the rim onto
  // the light's plane leaves a smaller rectangle. A point that is level with the doors sees all or nothing.
  LP_HD void clip(const Light& light, Real middle, float half, Real& start, Real& extent) const {
    Real first = -half;
    Real last = half;
    if (light.barn_door_depth_m > 0) {
      const Real depth_share = light.barn_door_depth_m / height_m;
      const float rim = half + light.barn_door_flare_m;
      const Real gain = 1.0f / max(1.0f - depth_share, kTiny);
      const Mask<Real> beyond_rim = depth_share < 1.0f;
      const Mask<Real> within_funnel = abs(middle) < half + light.barn_door_flare_m / depth_share;
      first = select(beyond_rim, max(first, (middle * depth_share - rim) * gain), first);
      last = select(beyond_rim, min(last, (middle * depth_share + rim) * gain), select(within_funnel, last, first));
    }
    start = middle + min(first, half);
    extent = max(last - first, 0.0f);
  }
};

// Samples a rect by solid angle: Urena, Fajardo and King 2013, "An Area-Preserving Parametrization for Spherical
// Rectangles". That method loses precision where the rect looks small, so area sampling, which is then nearly the same,
// takes over.
template <class Real>
class RectSource {
 public:
  LP_HD RectSource(const SceneView& scene, const Light& light, const Vec3<Real>& point, Mask<Real> active)
      : scene_(scene), light_(light), rect_(light, point), high_(rect_.low + rect_.size), active_(active) {
    const Real h = rect_.height_m;
    const Vec2<Real> gap{max(max(rect_.low.x, -high_.x), 0.0f), max(max(rect_.low.y, -high_.y), 0.0f)};
    const Real nearest_squared = dot(gap, gap) + square(h);
    spherical_ = active && rect_.area() * h > 0.05f * nearest_squared * sqrt(nearest_squared);
    if (any(spherical_)) {
      left_angle_ = corner_angle(rect_.low.x, high_.y) - corner_angle(rect_.low.x, rect_.low.y);
      solid_angle_ = corner_angle(high_.x, high_.y) - corner_angle(high_.x, rect_.low.y) - left_angle_;
      spherical_ = spherical_ && solid_angle_ > 0.01f;
    }
  }

  LP_HD LightSample<Real> sample(Vec2<Real> u) const {
    Vec2<Real> place{rect_.low.x + u.x * rect_.size.x, rect_.low.y + u.y * rect_.size.y};
    if (any(spherical_)) {
      const Vec2<Real> even = place_by_solid_angle(u);
      place = {select(spherical_, even.x, place.x), select(spherical_, even.y, place.y)};
    }
    return towards(place, active_);
  }

  LP_HD LightSample<Real> along(const Vec3<Real>& direction) const {
    const Real approach = -dot(direction, light_.direction);
    const Real t = rect_.height_m / max(approach, 1e-9f);
    const Vec2<Real> place{dot(direction, light_.right) * t, dot(direction, light_.up) * t};
    const Mask<Real> hits = active_ && approach > 1e-9f && place.x >= rect_.low.x && place.x < high_.x &&
                            place.y >= rect_.low.y && place.y < high_.y;
    return any(hits) ? towards(place, hits) : LightSample<Real>{};
  }

 private:
  // Returns the signed solid angle of the rectangle from the point's projection to (x, y).
  LP_HD Real corner_angle(Real x, Real y) const {
    return atan2(x * y, rect_.height_m * sqrt(square(x) + square(y) + square(rect_.height_m)));
  }

  LP_HD Vec2<Real> place_by_solid_angle(Vec2<Real> u) const {
    const Real h = rect_.height_m;
    // With s = x / sqrt(x^2 + h^2), the strip from 0 to x subtends asin(s b1) - asin(s b0), which is solved for s.
    const Real b0 = rect_.low.y * rsqrt(square(rect_.low.y) + square(h));
    const Real b1 = high_.y * rsqrt(square(high_.y) + square(h));
    const SinCos<Real> half = sin_cos_turns((left_angle_ + u.x * solid_angle_) * (0.25f * kInvPi));
    const Real sine = 2.0f * half.sin * half.cos;
    const Real run = b1 - b0 + 2.0f * b0 * square(half.sin);
    // Then x = h s / sqrt(1 - s^2), with s^2 = sine^2 / (run^2 + b0^2 sine^2).
    const Real cos_b0_squared = square(h) / (square(rect_.low.y) + square(h));
    const Real x =
        clamp(h * sine * rsqrt(max(square(run) - cos_b0_squared * square(sine), kTiny)), rect_.low.x, high_.x);

    const Real reach_squared = square(x) + square(h);
    const Real elevation = mix(rect_.low.y * rsqrt(reach_squared + square(rect_.low.y)),
                               high_.y * rsqrt(reach_squared + square(high_.y)), u.y);
    const Real y = elevation * sqrt(reach_squared / max(1.0f - square(elevation), 1e-12f));
    return {x, clamp(y, rect_.low.y, high_.y)};
  }

  LP_HD LightSample<Real> towards(Vec2<Real> place, Mask<Real> hits) const {
    const Vec3<Real> offset =
        Frame<Real>{light_.right, light_.up, light_.direction}.to_world({place.x, place.y, -rect_.height_m});
    const Real distance_squared = dot(place, place) + square(rect_.height_m);
    const Real inverse = rsqrt(distance_squared);
    const Real inverse_pdf =
        select(spherical_, solid_angle_, rect_.area() * (rect_.height_m * inverse) * square(inverse));
    const float radiance = 0.25f / (light_.half_width_m * light_.half_height_m);
    Vec3<Real> weight(select(hits, inverse_pdf * radiance, Real(0)));
    if (light_.is_shaped()) weight = weight * rect_.shaping(light_, place);
    if (light_.source_texture != kNone) {
      const Vec2<Real> uv = rect_.texture_uv(light_, place);
      Vec3<Real> color;
      for_each_lane<Real>(hits, [&](int i) {
        const TextureView& texture = scene_.textures[light_.source_texture];
        set_lane(color, i, sample_texture(texture, get_lane<Float2>(uv, i), {Wrap::kClamp, Wrap::kClamp}).xyz);
      });
      weight *= color;
    }
    return {offset * inverse, distance_squared * inverse, weight, inverse_pdf};
  }

  const SceneView& scene_;
  const Light& light_;
  VisibleRect<Real> rect_;
  Vec2<Real> high_;
  Mask<Real> active_;
  Mask<Real> spherical_ = false;
  Real left_angle_ = 0;
  Real solid_angle_ = 0;
};

}  // namespace lightproof::internal
