// This file samples a light from a point in the fog, where there is no surface.
#pragma once

#include "shading/light_source.h"

namespace lightproof::internal {

// Fog is on lighting channel 0.
LP_HD bool may_light_air(const Light& light, const Float3& point) {
  return may_reach(light, Surface<float>{.position = point, .channels = 1}, true);
}

// The sample's weight is an unbiased estimate of the unshadowed illuminance on a plane that faces the sample.
LP_OUTLINE LightSample<float> sample_from_air(const SceneView& scene, const Light& light, Float3 point, Float3 u) {
  if (!may_light_air(light, point)) return {};
  const LightOffset<float> offset(light, point);
  LightSample<float> sample = sample_source(scene, light, point, offset, u, true).own;
  sample.weight *= intensity_towards(scene, light, point, attenuation(light, offset), true);
  return sample;
}

LP_HD Ray<float> shadow_ray_from_air(const Light& light, const Float3& point, const LightSample<float>& sample) {
  return Surface<float>{.position = point}.shadow_ray(sample.direction, sample.distance_m, light.mounting);
}

}  // namespace lightproof::internal
