// This file evaluates a point on a triangle: its position, its interpolated attributes and its material's textures.
#pragma once

#include "scene/scene_view.h"

namespace lightproof::internal {

// Holds a triangle in render space.
template <class Real = float>
struct PlacedTriangle {
  std::array<Vec3<Real>, 3> corners;
  // This bounds, along each axis, the numbers that went into the corners, and so their rounding error.
  Vec3<Real> magnitude;
  Real winding = 1;

  LP_HD Vec3<Real> point(Vec2<Real> b) const {
    return corners[0] + (corners[1] - corners[0]) * b.x + (corners[2] - corners[0]) * b.y;
  }

  // Barycentrics are coarse on a large triangle, so a hit is found along its ray and then put back on the plane.
  LP_HD Vec3<Real> point_on_ray(const Ray<Real>& ray, Real t, const Vec3<Real>& normal) const {
    const Vec3<Real> near_plane = ray.origin + ray.direction * t;
    return near_plane - normal * dot(normal, near_plane - corners[0]);
  }

  // Returns the front face's normal, with twice the area as its length. The two shorter edges give it most precisely.
  LP_HD Vec3<Real> area_vector() const {
    const Vec3<Real> a = corners[1] - corners[0];
    const Vec3<Real> b = corners[2] - corners[1];
    const Vec3<Real> c = corners[0] - corners[2];
    const Mask<Real> without_a = length_squared(a) >= max(length_squared(b), length_squared(c));
    const Mask<Real> without_b = length_squared(b) >= length_squared(c);
    return cross(select(without_a, b, select(without_b, c, a)), select(without_a, c, select(without_b, a, b))) *
           winding;
  }

  LP_HD Vec3<Real> normal() const { return normalize_extreme(area_vector()); }

  // Returns how far along `normal` a ray must start so that rounding cannot make it hit this or a coplanar triangle.
  LP_HD Real safe_offset(const Vec3<Real>& normal) const {
    return 0x1p-20f * (dot(abs(normal), magnitude) + 0x1p-10f * max_component(magnitude));
  }
};

LP_HD PlacedTriangle<> place_triangle(const InstanceView& instance, int triangle) {
  PlacedTriangle<> placed;
  placed.winding = instance.mirrored ? -1.0f : 1.0f;
  const Affine<float>& m = instance.render_from_object;
  LP_UNROLL
  for (int i = 0; i < 3; ++i) {
    const Float3 p = instance.positions[instance.triangles[triangle][i]];
    placed.corners[i] = instance.baked ? p : m.point(p);
    placed.magnitude = max(placed.magnitude,
                           instance.baked ? abs(p) : abs(m.x * p.x) + abs(m.y * p.y) + abs(m.z * p.z) + abs(m.origin));
  }
  return placed;
}

class MeshPoint {
 public:
  LP_HD MeshPoint(const SceneView& scene, const Hit& hit)
      : instance(scene.instances[hit.instance]),
        material(scene.materials[instance.material]),
        vertices(instance.triangles[hit.triangle]),
        textures_(scene.textures),
        barycentrics_(hit.barycentrics) {}

  template <class T>
  LP_HD T interpolate(const T* values) const {
    const T first = values[vertices[0]];
    return first + (values[vertices[1]] - first) * barycentrics_.x + (values[vertices[2]] - first) * barycentrics_.y;
  }

  // Returns the slot's texture value at this point, or white if the slot has no texture.
  LP_HD Float4 texel(Slot slot) const {
    const TextureBinding& binding = material[slot];
    if (binding.texture == kNone) return {Rgb(1), 1};
    return sample_texture(textures_[binding.texture], uv_of(binding), binding.filter);
  }

  void prefetch(Slot slot) const {
    const TextureBinding& binding = material[slot];
    if (binding.texture != kNone) prefetch_texture(textures_[binding.texture], uv_of(binding), binding.filter);
  }

  // Returns `factor` times the slot's texture channel.
  LP_HD float scaled(float factor, Slot slot) const {
    if (factor == 0 || material[slot].texture == kNone) return factor;
    const Float4 value = texel(slot);
    return factor * saturate(material[slot].channel == 3 ? value.w : value.xyz[material[slot].channel]);
  }

  LP_HD Rgb base_color() const {
    const Rgb color = material.base_color * texel(Slot::kBaseColor).xyz;
    return min(instance.colors != nullptr ? color * interpolate(instance.colors).xyz : color, Rgb(1));
  }

  LP_HD float roughness() const {
    const float value = scaled(material.roughness, Slot::kRoughness);
    return material.is_specular_glossiness ? 1 - value : value;
  }

  // Returns the fraction of the surface that is present, which is 0 or 1 for an alpha mask.
  LP_HD float coverage() const {
    if (material.alpha_mode == AlphaMode::kOpaque) return 1;
    const float alpha =
        scaled(material.opacity, Slot::kOpacity) * (instance.colors != nullptr ? interpolate(instance.colors).w : 1);
    if (material.alpha_mode == AlphaMode::kBlend) return alpha;
    return alpha >= material.alpha_cutoff ? 1.0f : 0.0f;
  }

  // Returns the fraction of the surface that is glass.
  LP_HD float glass() const {
    if (material.transmission == 0) return 0;
    return scaled(material.transmission, Slot::kTransmission) * (1 - scaled(material.metallic, Slot::kMetallic));
  }

  LP_HD Rgb emission(bool front_face) const {
    if (max_component(material.emission) == 0 || !(front_face || material.emits_from_both_sides)) return {};
    const Rgb emitted = material.emission * texel(Slot::kEmission).xyz;
    return material.is_unlit && instance.colors != nullptr ? emitted * interpolate(instance.colors).xyz : emitted;
  }

  const InstanceView& instance;
  const Material& material;
  const std::array<uint32_t, 3> vertices;

 private:
  LP_HD Float2 uv_of(const TextureBinding& binding) const {
    const Float2* uvs = instance.uv_sets[binding.uv_set];
    return binding.transform(uvs != nullptr ? interpolate(uvs) : Float2{});
  }

  const TextureView* textures_;
  Float2 barycentrics_;
};

// Returns where a hit's point was a frame ago.
LP_HD Float3 previous_position(const SceneView& scene, const Hit& hit, const Float3& position) {
  const InstanceView& instance = scene.instances[hit.instance];
  if (instance.previous_positions == nullptr) return instance.previous_from_current.point(position);
  const MeshPoint point(scene, hit);
  return position + (point.interpolate(instance.previous_positions) - point.interpolate(instance.positions));
}

// A Cutout rule says which points of a surface stop a ray.
enum class Cutout : uint8_t {
  kMasks,       // Every point does, except the holes in alpha masks.
  kOpaquePass,  // Points that are at least half opaque do. Direct lighting and real-time methods use this rule.
  kOpaquePassWithoutMasks,
};

// Returns whether the rule must test individual points of this material.
LP_HD bool is_cut(const Material& material, Cutout rule) {
  if (material.alpha_mode == AlphaMode::kMask && rule != Cutout::kOpaquePassWithoutMasks) return true;
  return rule != Cutout::kMasks && (material.alpha_mode == AlphaMode::kBlend || material.transmission > 0);
}

// A ray to one of the scene's lights passes through the objects that cast no shadows.
enum class RayGoal : uint8_t { kSurface, kLight };

LP_OUTLINE bool stops_ray(const SceneView& scene, const Hit& hit, Cutout rule, RayGoal goal = RayGoal::kSurface) {
  if (goal == RayGoal::kLight && !scene.instances[hit.instance].casts_shadows) return false;
  if (scene.absent_instances != nullptr && scene.absent_instances[hit.instance] != 0) return false;
  const MeshPoint point(scene, hit);
  if (rule == Cutout::kMasks) return point.coverage() > 0;
  const bool ignored = rule == Cutout::kOpaquePassWithoutMasks && point.material.alpha_mode == AlphaMode::kMask;
  return (ignored ? 1 : point.coverage()) * (1 - point.glass()) >= 0.5f;
}

}  // namespace lightproof::internal
