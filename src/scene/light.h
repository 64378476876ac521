// A light as kernels see it. docs/scenes.md defines each kind.
#pragma once

#include "core/color.h"

namespace lightproof::internal {

// A spot is any of the first three with a cone.
enum class LightShape : uint8_t { kPoint, kSphere, kTube, kRect, kDirectional };

enum class Projection : uint8_t { kLatLong, kPerspective, kParallel };

// In a real-time method.
enum class ShadowMethod : uint8_t { kDefault, kRays, kMap };

inline constexpr int kNone = -1;

// Culling reads only the first 64 bytes.
struct alignas(16) Light {
  Float3 position;
  float inverse_range_squared = 0;  // 1/m^2; 0 for an unlimited range
  Float3 direction{0, 0, -1};       // the way that the light shines
  float bounding_radius_m = 0;      // of the whole source, about `position`
  Rgb intensity;                    // candela along `direction`; lux for a directional light
  LightShape shape = LightShape::kPoint;
  uint8_t channels = 1;  // a bit for each lighting channel
  bool casts_shadows = true;
  bool stochastic = true;   // false keeps it out of MegaLights' pool
  float versine_outer = 3;  // 1 - cos, which stays precise for a narrow cone; the default leaves it wide open
  float inverse_cos_span = 1;
  float falloff_exponent = 0;  // 0 for the inverse-square law
  float radius = 0;            // metres; the sine of the half angle for a directional light

  Float3 right{1, 0, 0};
  float half_width_m = 0;
  Float3 up{0, 1, 0};
  float half_height_m = 0;      // also half a tube's length
  float barn_door_depth_m = 0;  // how far the doors' rim stands in front of the rect...
  float barn_door_flare_m = 0;  // ...and how far beyond its edges
  float diffuse_scale = 1;
  float specular_scale = 1;

  int profile = kNone;         // where its IES table starts
  int source_texture = kNone;  // the first of a chain of ever smaller copies
  int source_levels = 0;
  int group = kNone;

  int function_texture = kNone;
  float function_scale = 1;  // texture repeats per unit of the projection
  Float2 function_offset;
  Projection function_projection = Projection::kLatLong;
  ShadowMethod shadow_method = ShadowMethod::kDefault;

  Float3 mounting;  // across the surface that it lies flush on, if any; see device/light_mounting.h

  bool is_placed_as(const Light& other) const {
    return max_component(abs(position - other.position) + abs(direction - other.direction) + abs(up - other.up)) == 0;
  }
  // Of the box about `position` that holds the source.
  LP_HD Float3 half_extent_m() const { return abs(right) * half_width_m + abs(up) * half_height_m + Float3(radius); }
  LP_HD float cos_outer() const { return 1 - versine_outer; }
  LP_HD bool has_cone() const { return versine_outer < 2; }
  // A light without extent needs one ray, and no random number.
  LP_HD bool is_delta() const {
    return shape == LightShape::kPoint || (shape == LightShape::kDirectional && radius == 0);
  }
};

// Light from infinitely far away, in every direction.
struct Sky {
  Rgb radiance;         // cd/m^2, times the texture if there is one
  int texture = kNone;  // lat-long
  float rotation_turns = 0;
  int group = kNone;
};

}  // namespace lightproof::internal
