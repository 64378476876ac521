// A Surface holds all that shading needs to know about one point, as seen from one direction.
#pragma once

#include "core/color.h"
#include "core/geometry.h"

namespace lightproof::internal {

// No lobe is sharper than this, so that a point light always leaves a highlight and every density is finite.
inline constexpr float kMinRoughness = 0.03f;

// Holds the parts of the material that most surfaces lack.
template <class Real>
struct SurfaceLayers {
  Vec3<Real> coat_normal;
  Real coat = 0;
  Vec3<Real> subsurface;  // This is the albedo of diffuse transmission.
  Real coat_alpha = 1;
  Vec3<Real> glass_tint;  // This is black for a clear pane, whose straight transmission is handled outside the BSDF.
  Real glass = 0;
  Real eta = 1.5f;    // This is the far side's index of refraction over the near side's.
  Real refracts = 0;  // This is 1 for a solid, and 0 for a thin wall.
};

// The normals are on the viewer's side.
template <class Real>
struct Surface {
  Vec3<Real> position;
  Real ray_offset_m = 0;
  Vec3<Real> geometric_normal{0, 0, 1};
  Vec3<Real> normal{0, 0, 1};
  Vec3<Real> view{0, 0, 1};  // This points towards the viewer.
  Vec3<Real> diffuse;
  Vec3<Real> f0;
  Real f90 = 0;
  Real alpha = 1;  // Alpha is roughness squared.
  SurfaceLayers<Real> layers;
  Bits<Real> channels = 0U;  // Each bit is a lighting channel. No bit is set where there is no surface.

  LP_HD Mask<Real> is_layered() const {
    return layers.coat > 0.0f || layers.glass > 0.0f || max_component(layers.subsurface) > 0.0f;
  }

  // Returns whether light from behind can get through to the viewer.
  LP_HD Mask<Real> transmits() const { return max_component(layers.subsurface + layers.glass_tint) > 0.0f; }

  // Returns a ray that starts just clear of the surface, on the side that it heads for.
  LP_HD Ray<Real> ray_along(const Vec3<Real>& direction, Real extra_offset_m = 0.0f) const {
    const Real offset_m = ray_offset_m + extra_offset_m;
    return {position + geometric_normal * select(dot(direction, geometric_normal) >= 0.0f, offset_m, -offset_m),
            direction};
  }

  // Returns a ray like ray_along()'s that ends just short of `distance_m`, on the near side of the light's `mounting`.
  LP_HD Ray<Real> shadow_ray(const Vec3<Real>& direction, Real distance_m, const Vec3<Real>& mounting = {},
                             Real extra_offset_m = 0.0f) const {
    constexpr float kShortening = 1 - 0x1p-15f;
    Ray<Real> ray = ray_along(direction, extra_offset_m);
    const Vec3<Real> end_shift = mounting * select(dot(direction, mounting) > 0.0f, Real(-1), Real(1));
    ray.direction = direction + (position - ray.origin + end_shift) / max(distance_m, kTiny);
    ray.t_max = distance_m * kShortening;
    return ray;
  }
};

}  // namespace lightproof::internal
