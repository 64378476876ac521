// This file defines lights as kernels see them. docs/scenes.md defines each kind.
#pragma once

#include "core/color.h"

namespace lightproof::internal {

// A spot light is any of the first three shapes with a cone.
enum class LightShape : uint8_t { kPoint, kSphere, kTube, kRect, kDirectional };

enum class Projection : uint8_t { kLatLong, kPerspective, kParallel };

// Selects how a real-time method shadows a light.
enum class ShadowMethod : uint8_t { kDefault, kRays, kMap };

inline constexpr int kNone = -1;

// Culling reads only the first 64 bytes.
struct alignas(16) Light {
  Float3 position;
  float inverse_range_squared = 0;  // The unit is 1/m^2, and 0 means an unlimited range.
  Float3 direction{0, 0, -1};       // The light shines this way.
  float bounding_radius_m = 0;      // The whole source lies within this distance of `position`.
  Rgb intensity;                    // The unit is candela along `direction`, or lux for a directional light.
  LightShape shape = LightShape::kPoint;
  uint8_t channels = 1;  // Each bit is one lighting channel.
  bool casts_shadows : 1 = true;
  bool has_plain_window : 1 = false;     // If true, the range's window is not squared, as in glTF.
  bool has_smoothstep_cone : 1 = false;  // If true, the cone fades as in Blender, and not as a square.
  bool is_ellipse : 1 = false;           // If true, only the ellipse inside the rect shines.
  bool stochastic = true;                // If false, the MegaLights model does not sample this light stochastically.
  // This is 1 - cos(outer angle), which stays precise for a narrow cone. The default means that there is no cone.
  float versine_outer = 3;
  float inverse_cos_span = 1;
  float falloff_exponent = 0;  // Zero selects the inverse-square law.
  float radius = 0;            // This is in metres, or is the sine of the half angle for a directional light.

  Float3 right{1, 0, 0};
  float half_width_m = 0;
  Float3 up{0, 1, 0};
  float half_height_m = 0;      // For a tube, this is half its length.
  float barn_door_depth_m = 0;  // The doors' rim stands this far in front of the rect.
  float barn_door_flare_m = 0;  // The doors' rim stands this far beyond the rect's edges.
  float diffuse_scale = 1;
  float specular_scale = 1;

  int profile = kNone;         // The light's IES table starts at this offset.
  int source_texture = kNone;  // This is the first level of a mip chain.
  int source_levels = 0;
  int group = kNone;

  int function_texture = kNone;
  float function_scale = 1;  // The texture repeats this often per unit of the projection.
  Float2 function_offset;
  Projection function_projection = Projection::kLatLong;
  ShadowMethod shadow_method = ShadowMethod::kDefault;

  // If the light lies flush on a surface, this is a small offset along that surface's normal. See
  // device/light_mounting.h.
  Float3 mounting;
  // A rect's radiance falls to zero at half its spread from the axis. Zero means a Lambertian rect.
  float cot_half_spread = 0;

  // Gives the light the cone between two half angles, in radians.
  void set_cone(double inner_angle, double outer_angle) {
    const double versine = 1 - std::cos(outer_angle);
    versine_outer = static_cast<float>(versine);
    inverse_cos_span =
        static_cast<float>(1 / max(std::cos(inner_angle) - std::cos(outer_angle), 1e-7 * versine + 1e-30));
  }

  bool is_placed_as(const Light& other) const {
    return max_component(abs(position - other.position) + abs(direction - other.direction) + abs(up - other.up)) == 0;
  }
  // Returns the half size of the box about `position` that holds the source.
  LP_HD Float3 half_extent_m() const { return abs(right) * half_width_m + abs(up) * half_height_m + Float3(radius); }
  LP_HD float cos_outer() const { return 1 - versine_outer; }
  LP_HD bool has_cone() const { return versine_outer < 2; }
  LP_HD bool is_shaped() const { return is_ellipse || cot_half_spread > 0; }
  // A light without extent needs one ray, and no random number.
  LP_HD bool is_delta() const {
    return shape == LightShape::kPoint || (shape == LightShape::kDirectional && radius == 0);
  }
};

// The sky sends light from infinitely far away, in every direction.
struct Sky {
  Rgb radiance;         // The unit is cd/m^2. The texture, if any, multiplies it.
  int texture = kNone;  // The texture is a lat-long map.
  float rotation_turns = 0;
  int group = kNone;
};

}  // namespace lightproof::internal
