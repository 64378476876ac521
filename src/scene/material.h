// A Material holds its parameters before textures are looked up. docs/materials.md defines the model.
#pragma once

#include <array>

#include "scene/texture.h"

namespace lightproof::internal {

// A Slot names the parameter that a texture multiplies.
enum class Slot : uint8_t {
  kBaseColor,
  kOpacity,
  kMetallic,
  kRoughness,
  kSpecular,
  kSpecularColor,
  kEmission,
  kNormal,
  kTransmission,
  kCoat,
  kCoatRoughness,
  kCoatNormal,
  kSubsurface,
  kSubsurfaceColor,
  kCount
};

// This channel means alpha if the image has any transparency, and otherwise red. It is resolved when the image loads.
inline constexpr uint8_t kAlphaOrGrey = 4;

struct TextureBinding {
  int texture = kNone;
  TextureFilter filter;
  uint8_t channel = 0;  // A scalar slot reads this channel.
  int uv_set = 0;
  Float2 u_axis{1, 0}, v_axis{0, 1}, offset;
  float normal_scale = 1;

  LP_HD Float2 transform(Float2 uv) const { return u_axis * uv.x + v_axis * uv.y + offset; }
};

enum class AlphaMode : uint8_t { kOpaque, kMask, kBlend };

struct Material {
  Rgb base_color{0.5f};
  float metallic = 0;
  float roughness = 0.5f;
  Rgb dielectric_f0{0.04f};
  float specular_weight = 1;  // This scales the dielectric's reflectance at every angle.
  Rgb emission;               // cd/m^2
  float opacity = 1;
  float alpha_cutoff = 0.5f;
  float transmission = 0;
  float ior = 1.5f;
  float coat = 0;
  float coat_roughness = 0;
  float subsurface = 0;
  Rgb subsurface_color{1.0f};
  AlphaMode alpha_mode = AlphaMode::kOpaque;
  bool emits_from_both_sides = false;
  bool refracts = false;  // If true, the surface bounds a solid. Otherwise it is a thin wall.
  // If true, `roughness` and its texture hold 1 - roughness, and the specular colour takes its share of the diffuse.
  bool is_specular_glossiness = false;
  bool is_unlit = false;  // If true, the vertex colours tint the emission.
  Rgb absorption_per_m;   // The solid behind a surface that refracts absorbs this much.
  std::array<TextureBinding, static_cast<size_t>(Slot::kCount)> textures;

  LP_HD const TextureBinding& operator[](Slot slot) const { return textures[static_cast<size_t>(slot)]; }
  TextureBinding& operator[](Slot slot) { return textures[static_cast<size_t>(slot)]; }

  // Applies Unreal's Specular parameter: F0 = 0.08 specular, and grazing reflectance fades out below an F0 of 2%.
  void set_specular(float specular) {
    specular_weight = saturate(4 * specular);
    dielectric_f0 = Rgb(0.08f * max(specular, 0.25f));
  }

  // Returns whether a ray can cross the surface without changing direction.
  LP_HD bool is_transparent() const { return alpha_mode == AlphaMode::kBlend || (transmission > 0 && !refracts); }
  LP_HD bool is_layered() const { return coat > 0 || subsurface > 0; }
};

}  // namespace lightproof::internal
