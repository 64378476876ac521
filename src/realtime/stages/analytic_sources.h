// This file shades area lights by closed forms, without shadows, as games do. Each result is for unit intensity.
#pragma once

#include "realtime/stages/ltc.h"
#include "shading/light_source.h"
#include "shading/microfacet.h"

namespace lightproof::internal {

// This describes one specular layer, in the forms that the sources need.
template <class Real>
struct GlossyLayer {
  const Ggx<Real>& ggx;
  const LtcLobe<Real>& ltc;
  Vec3<Real> f0;
  Real f90;
};

// This follows Karis 2013, "Real Shading in Unreal Engine 4": light the lobe from the sphere's point nearest the mirror
// direction, and scale it down by as much as that widens the highlight. Here the widening across the plane of incidence
// grows at grazing angles, which keeps a mirror image at the source's radiance.
template <class Real>
LP_HD Vec3<Real> sphere_highlight(const GlossyLayer<Real>& layer, const Vec3<Real>& direction, Real sine) {
  const Ggx<Real>& ggx = layer.ggx;
  const Facet<Real> facet = ggx.reflection(ggx.nearest_to_mirror(direction, sine));
  const Real widened =
      min(ggx.alpha + 0.5f * sine, 1.0f) * min(ggx.alpha + 0.5f * sine / max(facet.cosine, 1e-3f), 1.0f);
  return fresnel_schlick(layer.f0, layer.f90, facet.cosine) * (facet.value * square(ggx.alpha) / widened);
}

// This source is a sphere, or the sun's disc.
template <class Real>
class AnalyticSphere {
 public:
  LP_HD AnalyticSphere(const Light& light, const LightOffset<Real>& offset) : direction_(offset.direction) {
    const bool distant = light.shape == LightShape::kDirectional;
    sine_ = distant ? Real(light.radius) : min(light.radius / offset.distance_m, 1.0f);
    falloff_ = distant ? Real(1) : 1.0f / max(offset.distance_squared, square(light.radius));
  }

  LP_HD Vec3<Real> irradiance(const Vec3<Real>& normal) const {
    // The mean clamped cosine over the cap is exact above the horizon, and a parabola while the cap sets.
    return Vec3<Real>(falloff_ * mean_above_zero(dot(normal, direction_), sine_));
  }
  LP_HD Vec3<Real> highlight(const GlossyLayer<Real>& layer) const {
    return sphere_highlight(layer, direction_, sine_) * falloff_;
  }

 private:
  Vec3<Real> direction_;
  Real sine_ = 0;
  Real falloff_ = 0;
};

template <class Real>
class AnalyticTube {
 public:
  LP_HD AnalyticTube(const Light& light, const Vec3<Real>& point)
      : light_(light),
        axis_(light, point),
        height_squared_(max(length_squared(axis_.to_foot), square(max(light.radius, 1e-3f * light.half_height_m)))) {}

  // Returns the irradiance from the part of the centre line that is above the horizon.
  LP_HD Vec3<Real> irradiance(const Vec3<Real>& normal) const {
    const Real level = dot(normal, axis_.to_foot);
    const Real slope = dot(normal, light_.up);
    const Real horizon_m = clamp(-level / select(abs(slope) > 1e-9f, slope, Real(1e-9f)), axis_.start_m, axis_.end_m);
    const auto integral = [&](Real t) {
      return (level * t / height_squared_ - slope) * rsqrt(height_squared_ + square(t));
    };
    const Mask<Real> rising = slope >= -1e-9f;
    const Real sum =
        integral(select(rising, axis_.end_m, horizon_m)) - integral(select(rising, horizon_m, axis_.start_m));
    return Vec3<Real>(max(sum, 0.0f) * (0.5f / light_.half_height_m));
  }

  // The sphere nearest the mirror ray stands for the whole tube.
  LP_HD Vec3<Real> highlight(const GlossyLayer<Real>& layer) const {
    const Vec3<Real> mirror = reflect(layer.ggx.view, layer.ggx.normal);
    const Real along = dot(mirror, light_.up);
    const Real nearest_m = length(axis_.to_foot) * along * rsqrt(max(1.0f - square(along), 1e-9f));
    const Vec3<Real> offset = axis_.to_foot + Vec3<Real>(light_.up) * clamp(nearest_m, axis_.start_m, axis_.end_m);
    const Real inverse_distance = rsqrt(max(length_squared(offset), kTiny));
    const Real sine = min(light_.radius * inverse_distance, 1.0f);
    const Real height_m = sqrt(height_squared_);
    const float length_m = 2 * light_.half_height_m;
    const Real span = atan2(length_m * height_m, height_squared_ + axis_.start_m * axis_.end_m);
    // The highlight takes in only this share of the tube's length.
    const Real lobe_width = kPi * (layer.ggx.alpha + 0.5f * sine);
    const Real share = lobe_width * rsqrt(square(lobe_width) + square(span));
    return sphere_highlight(layer, offset * inverse_distance, sine) * (share * span / (height_m * length_m));
  }

 private:
  const Light& light_;
  TubeAxis<Real> axis_;
  Real height_squared_;
};

// Returns a rect's texture as a cosine lobe at the origin sees it. The texture is read where the lobe's light mostly
// comes from, and blurred by the lobe's footprint. The shape spans the texture from `first_uv` to `last_uv`.
LP_OUTLINE Rgb blurred_source_color(const SceneView& scene, const Light& light, const Parallelogram<float>& shape,
                                    const Float3& form_factor, Float2 first_uv, Float2 last_uv) {
  const Float3 area = cross(shape.a, shape.b);
  const float volume = dot(shape.corner, area);
  const float approach = dot(form_factor, area);
  const Float3 place = form_factor * (abs(approach) > kTiny ? volume / approach : 0) - shape.corner;
  const float scale = 1 / max(length_squared(area), 1e-37f);
  const Float2 uv{mix(first_uv.x, last_uv.x, saturate(dot(cross(place, shape.b), area) * scale)),
                  mix(first_uv.y, last_uv.y, saturate(dot(cross(shape.a, place), area) * scale))};
  const float footprint = 2 * length(place + shape.corner) * sqrt(sqrt(scale));
  const auto last_level = static_cast<float>(light.source_levels - 1);
  const float level = clamp(last_level + log2f(max(footprint, 1e-9f)), 0.0f, last_level);
  const auto read = [&](int index) {
    return sample_texture(scene.textures[light.source_texture + min(index, light.source_levels - 1)], uv,
                          {Wrap::kClamp, Wrap::kClamp})
        .xyz;
  };
  return mix(read(static_cast<int>(level)), read(static_cast<int>(level) + 1), fraction(level));
}

// No closed form has a spread, so the rect takes its mean radiance at a few places, weighted by their form factors.
LP_OUTLINE float mean_shaping_at(const Light& light, const VisibleRect<float>& rect) {
  constexpr int kSide = 6;
  float sum = 0;
  float weights = 0;
  for (int i = 0; i < kSide * kSide; ++i) {
    const Float2 cell = pixel_centre({i % kSide, i / kSide}) * (1.0f / kSide);
    const Float2 place{rect.low.x + cell.x * rect.size.x, rect.low.y + cell.y * rect.size.y};
    const float weight = 1 / square(1 + dot(place, place) / square(rect.height_m));
    sum += weight * rect.shaping(light, place);
    weights += weight;
  }
  return sum / max(weights, kTiny);
}

template <class Real, bool kMayBeUneven>
class AnalyticRect {
 public:
  LP_HD AnalyticRect(const SceneView& scene, const Light& light, const Vec3<Real>& point, Mask<Real> active)
      : scene_(scene), light_(light), rect_(light, point), active_(active) {
    const Frame<Real> axes{light.right, light.up, light.direction};
    shape_ = {axes.to_world({rect_.low.x, rect_.low.y, -rect_.height_m}), axes.x * rect_.size.x, axes.y * rect_.size.y};
    radiance_ = 0.25f / (light.half_width_m * light.half_height_m);
    if (kMayBeUneven && light.cot_half_spread > 0) {
      Real shaping = 0.0f;
      for_each_lane<Real>(active, [&](int i) {
        set_lane(shaping, i, mean_shaping_at(light, VisibleRect<float>(light, get_lane<Float3>(point, i))));
      });
      radiance_ = radiance_ * shaping;
    }
  }

  LP_HD Vec3<Real> irradiance(const Vec3<Real>& normal) const { return seen_by_cosine(shape_, normal) * kPi; }

  LP_HD Vec3<Real> highlight(const GlossyLayer<Real>& layer) const {
    const Frame<Real>& m = layer.ltc.to_cosine;
    return layer.ltc.albedo(layer.f0, layer.f90) *
           seen_by_cosine({m.to_local(shape_.corner), m.to_local(shape_.a), m.to_local(shape_.b)}, {0.0f, 0.0f, 1.0f});
  }

 private:
  // Returns the radiance, averaged over a cosine lobe.
  LP_HD Vec3<Real> seen_by_cosine(const Parallelogram<Real>& shape, const Vec3<Real>& normal) const {
    const Vec3<Real> vector = shape.vector_form_factor();
    const Real mean =
        select(rect_.area() > 0.0f, clipped_form_factor(vector, dot(vector, normal)) * radiance_, Real(0));
    if (!kMayBeUneven || light_.source_texture == kNone) return Vec3<Real>(mean);
    const Vec2<Real> first_uv = rect_.texture_uv(light_, rect_.low);
    const Vec2<Real> last_uv = rect_.texture_uv(light_, rect_.low + rect_.size);
    Vec3<Real> color;
    for_each_lane<Real>(active_, [&](int i) {
      set_lane(
          color, i,
          blurred_source_color(scene_, light_, get_lane<Parallelogram<float>>(shape, i), get_lane<Float3>(vector, i),
                               get_lane<Float2>(first_uv, i), get_lane<Float2>(last_uv, i)));
    });
    return color * mean;
  }

  const SceneView& scene_;
  const Light& light_;
  VisibleRect<Real> rect_;
  Mask<Real> active_;
  Parallelogram<Real> shape_;
  Real radiance_ = 0;
};

}  // namespace lightproof::internal
