// A SceneView is a posed scene as flat arrays in a device's memory. Kernels take it by value.
#pragma once

#include "scene/camera.h"
#include "scene/fog.h"
#include "scene/material.h"

namespace lightproof::internal {

// Records a ray's intersection with a triangle.
struct Hit {
  int instance = kNone;
  int triangle = 0;
  Float2 barycentrics;  // These weight the triangle's second and third corners.
  float t = kInfinity;

  LP_HD bool found() const { return instance != kNone; }
};

// This is the packet form of Hit.
template <class Real>
struct Hits {
  Bits<Real> instance = ~0U, triangle = 0U;
  Vec2<Real> barycentrics;
  Real t = kInfinity;

  LP_HD Mask<Real> found() const { return instance != ~0U; }
};

inline constexpr int kMaxUvSets = 4;

// Attributes that the mesh lacks are null.
struct InstanceView {
  const std::array<uint32_t, 3>* triangles = nullptr;
  const Float3* positions = nullptr;
  const Float3* normals = nullptr;
  const Float4* tangents = nullptr;
  const Float4* colors = nullptr;
  std::array<const Float2*, kMaxUvSets> uv_sets{};
  // A deforming instance's vertices are posed in render space, so its transforms are the identity.
  const Float3* previous_positions = nullptr;  // This is null unless the instance deforms.
  Affine<float> render_from_object;
  Affine<float> object_from_render;
  Affine<float> previous_from_current;  // This maps a point of the instance to where it was a frame ago.
  int triangle_count = 0;
  int vertex_count = 0;
  int material = 0;
  uint8_t channels = 1;
  bool baked = false;  // If true, `positions` are already in render space.
  bool casts_shadows = true;
  bool mirrored = false;
  bool collapsed = false;  // If true, the transform has a determinant of zero.
};

struct SceneView {
  Camera camera;
  const InstanceView* instances = nullptr;
  const Material* materials = nullptr;
  const TextureView* textures = nullptr;
  const Light* lights = nullptr;
  const float* profiles = nullptr;
  const uint8_t* absent_instances = nullptr;  // Rays pass through the instances that are flagged here. It may be null.
  int light_count = 0;
  float light_extinction_per_m = 0;  // The fog has this extinction on the way from a light.
  float fog_depth_m = 0;
};

}  // namespace lightproof::internal
