// This file evaluates the factors that depend only on a point's offset from a light's centre: range, cone, IES profile
// and light function.
//
// The light at a point is these factors times the light of the bare source (shading/light_source.h). The reference and
// every real-time method share both definitions.
#pragma once

#include "scene/scene_view.h"
#include "shading/profile.h"
#include "shading/surface.h"

namespace lightproof::internal {

// Directional lights are this far away: beyond any scene, yet safe to multiply.
inline constexpr float kFarAwayM = 1e15f;

// Holds the direction and the distance from a point to a light's centre.
template <class Real>
struct LightOffset {
  Vec3<Real> direction;
  Real distance_m;
  Real distance_squared;

  LP_HD LightOffset(const Light& light, const Vec3<Real>& point) {
    if (light.shape == LightShape::kDirectional) {
      direction = -light.direction;
      distance_m = kFarAwayM;
      distance_squared = 1.0f;
    } else {
      const Vec3<Real> offset = Vec3<Real>(light.position) - point;
      distance_squared = max(length_squared(offset), 1e-20f);
      const Real inverse = rsqrt(distance_squared);
      direction = offset * inverse;
      distance_m = distance_squared * inverse;
    }
  }
};

// This cheap test comes first. It returns false only where the light provably adds nothing: the point is out of range,
// on another channel or behind a rect, or the whole source is below its horizon.
template <class Real>
LP_HD Mask<Real> may_reach(const Light& light, const Surface<Real>& surface, Mask<Real> transmits) {
  // All tests are evaluated before any is used, so that a GPU reads the light in one go.
  const bool distant = light.shape == LightShape::kDirectional;
  const Vec3<Real> offset =
      select(Mask<Real>(distant), Vec3<Real>(-light.direction), Vec3<Real>(light.position) - surface.position);
  const Mask<Real> on_channel = (surface.channels & uint32_t{light.channels}) != 0U;
  const Mask<Real> in_range = length_squared(offset) * light.inverse_range_squared < 1.0f;
  const Mask<Real> risen = dot(offset, surface.normal) > -light.bounding_radius_m;
  const Mask<Real> in_front = dot(offset, light.direction) < (light.shape == LightShape::kRect ? 0 : kInfinity);
  return on_channel && in_range && (transmits || risen) && in_front;
}

// Returns the range window times the spot's cone. With a falloff exponent, it also cancels the source's inverse square.
template <class Real>
LP_HD Real attenuation(const Light& light, const LightOffset<Real>& offset) {
  const Real range_share = offset.distance_squared * light.inverse_range_squared;
  const Real versine = 0.5f * length_squared(offset.direction + light.direction);
  const Real ramp = saturate((light.versine_outer - versine) * light.inverse_cos_span);
  const Real cone = light.has_smoothstep_cone ? square(ramp) * (3.0f - 2.0f * ramp) : square(ramp);
  const Real window = saturate(1.0f - square(range_share));
  if (light.falloff_exponent == 0) return cone * (light.has_plain_window ? window : square(window));
  const Real falloff = pow(max(1.0f - range_share, kTiny), Real(light.falloff_exponent));
  return select(range_share < 1.0f, cone * falloff * offset.distance_squared, Real(0));
}

// Refines may_reach() by also testing the spot's cone.
template <class Real>
LP_HD Mask<Real> may_shine_on(const Light& light, const Surface<Real>& surface, Mask<Real> transmits) {
  const Mask<Real> reached = may_reach(light, surface, transmits);
  if (!light.has_cone() || !any(reached)) return reached;
  return reached && attenuation(light, LightOffset<Real>(light, surface.position)) > 0.0f;
}

// Returns the light function's colour at a point given as (right, up, along the axis) from the light.
LP_HD Rgb light_function(const SceneView& scene, const Light& light, const Float3& local) {
  const TextureView& texture = scene.textures[light.function_texture];
  if (light.function_projection == Projection::kLatLong) {
    const Float2 uv = lat_long_uv(normalize(Float3(local.x, local.y, -local.z)));
    return sample_texture(texture, uv + light.function_offset, {}).xyz;
  }
  if (light.function_projection == Projection::kPerspective && local.z <= 0) return {};
  const float scale = light.function_scale / (light.function_projection == Projection::kPerspective ? local.z : 1);
  return sample_texture(texture, Float2{0.5f + local.x * scale, 0.5f - local.y * scale} + light.function_offset, {})
      .xyz;
}

// Returns the fog's transmittance from a light's centre to a point. Either end may lie beyond the fog.
LP_HD float fog_transmittance(const SceneView& scene, const Float3& from, const Float3& to) {
  const Float2 depths_m{scene.camera.to_view(from).z, scene.camera.to_view(to).z};
  const float share =
      saturate((scene.fog_depth_m - min(depths_m.x, depths_m.y)) / max(abs(depths_m.x - depths_m.y), 1e-6f));
  return expf(-scene.light_extinction_per_m * share * length(to - from));
}

// Returns the product of the IES profile, the light function and the fog's transmittance.
LP_OUTLINE Rgb light_pattern(const SceneView& scene, const Light& light, const Float3& point) {
  const Float3 local = Frame<float>{light.right, light.up, light.direction}.to_local(point - light.position);
  const bool is_dimmed = scene.light_extinction_per_m > 0 && light.shape != LightShape::kDirectional;
  const float through_fog = is_dimmed ? fog_transmittance(scene, light.position, point) : 1;
  const float profile = light.profile == kNone ? 1 : evaluate_profile(scene.profiles + light.profile, normalize(local));
  return (light.function_texture == kNone ? Rgb(1) : light_function(scene, light, local)) * (profile * through_fog);
}

// Returns the light's effective intensity towards `point`. `attenuated` is the result of attenuation().
template <class Real>
LP_HD Vec3<Real> intensity_towards(const SceneView& scene, const Light& light, const Vec3<Real>& point, Real attenuated,
                                   Mask<Real> active) {
  const Vec3<Real> intensity = Vec3<Real>(light.intensity) * attenuated;
  if (light.profile == kNone && light.function_texture == kNone && scene.light_extinction_per_m == 0) return intensity;
  Vec3<Real> pattern;
  for_each_lane<Real>(active,
                      [&](int i) { set_lane(pattern, i, light_pattern(scene, light, get_lane<Float3>(point, i))); });
  return intensity * pattern;
}

template <class Real>
LP_HD Lobes<Real> apply_lobe_scales(const Light& light, const Lobes<Real>& lobes) {
  return {lobes.diffuse * light.diffuse_scale, lobes.specular * light.specular_scale};
}

}  // namespace lightproof::internal
