// This file traces one path from any ray, for the real-time methods that gather indirect light.
#pragma once

#include "transport/path.h"

namespace lightproof::internal {

// Holds the surface that a ray hits, and the light that it reflects back. Emission is direct light, and is left out.
struct BouncedLight {
  bool found = false;
  Float3 position, normal;  // The position is just clear of the surface, and both are on the ray's side.
  Rgb albedo;
  Rgb radiance;
  int rays = 0;
};

// Stands in for a pixel, whose first bounce has already been taken.
struct OneRay {
  static constexpr float kBouncesSoFar = 1;
  static constexpr int batch_size = 1;
  static constexpr bool in_image = true;

  const World* in_world = nullptr;
  Ray<float> ray;
  uint32_t seed = 0;
  BouncedLight result;

  LP_HD const World& world() const { return *in_world; }
  LP_HD Ray<float> first_ray(Float2 /*u*/) const { return ray; }

  LP_HD void add_surface(bool found, const SurfacePoint<float>& point) {
    const Surface<float>& s = point.surface;
    if (found) result = {true, s.ray_along(s.view).origin, s.geometric_normal, min(s.diffuse + s.f0, Rgb(1))};
  }
  LP_HD void add(int channel, const Rgb& light) { result.radiance += channel == kIndirectDiffuse ? light : Rgb(); }
  template <class... Ignored>
  LP_HD void add_to_group(const Ignored&... /*unused*/) const {}
};

LP_OUTLINE_ON_CPU BouncedLight bounced_light(const World& world, const Ray<float>& ray, int max_bounces,
                                             uint32_t seed) {
  OneRay one{&world, ray, seed};
  const int rays = PathPacket<float, OneRay>(one, {max_bounces, false}).trace_batch();
  one.result.rays = rays;
  return one.result;
}

// Holds a direction sampled from a surface's BSDF. The density is 0 if sampling failed.
struct BounceDirection {
  Float3 direction;
  float pdf = 0;
  Lobes<float> value;
};

LP_HD BounceDirection draw_bounce(const Surface<float>& surface, Float2 u, float u_lobe) {
  const Bsdf<float> bsdf(surface);
  const LobeMixture<float> lobes(bsdf);
  const Float3 direction = lobes.sample(bsdf, u, u_lobe);
  const Scattering<float> scattering = bsdf.evaluate(direction);
  return {direction, lobes.pdf(scattering), scattering.value};
}

}  // namespace lightproof::internal
