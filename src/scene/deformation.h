// This file defines skins and morph targets, and poses one vertex with them, as glTF 2.0 specifies.
#pragma once

#include <vector>

#include "core/geometry.h"

namespace lightproof::internal {

// A Joint carries the vertices that it influences along with a node.
struct Joint {
  int node = 0;
  Transform node_from_rest;  // This is glTF's inverse bind matrix.
};

// A vertex's weights sum to one.
struct Influence {
  uint32_t joint = 0;  // This counts from the instance's first joint.
  float weight = 0;
};

// Holds what lets a mesh change its shape. A mesh with no influences follows its first joint alone.
struct Deformation {
  int influences_per_vertex = 0;
  std::vector<Influence> influences;
  int target_count = 0;
  // Each of these is empty, or has an offset for every vertex of the first target, then of the second, and so on.
  std::vector<Float3> position_offsets, normal_offsets, tangent_offsets;

  // These two bound any pose without a visit to each vertex.
  std::vector<std::pair<uint32_t, Box<double>>> joint_bounds;  // A box holds the vertices that its joint influences.
  std::vector<Double3> target_reach_m;                         // A target moves no vertex further along each axis.

  void find_bounds(const std::vector<Float3>& positions);
};

struct PosedVertex {
  Float3 position, normal;
  Float4 tangent;
};

// Points at one instance's rest shape, and at its joints and morph weights. Arrays that the mesh lacks are null.
struct DeformationView {
  const Float3* positions = nullptr;
  const Float3* normals = nullptr;
  const Float4* tangents = nullptr;
  const Influence* influences = nullptr;
  const Float3* position_offsets = nullptr;
  const Float3* normal_offsets = nullptr;
  const Float3* tangent_offsets = nullptr;
  const Affine<float>* render_from_rest = nullptr;
  const float* weights = nullptr;
  int vertex_count = 0;
  int influences_per_vertex = 0;
  int target_count = 0;

  // The result is in render space.
  LP_HD PosedVertex pose(int vertex) const {
    const Affine<float> m = blend_joints(vertex);
    PosedVertex posed{.position = m.point(morph(positions[vertex], position_offsets, vertex))};
    if (normals != nullptr) {
      // The cofactors turn a normal as the inverse transpose does, and exist even where the matrix has no inverse.
      const Float3 n = morph(normals[vertex], normal_offsets, vertex);
      posed.normal = normalize_extreme(cross(m.y, m.z) * n.x + cross(m.z, m.x) * n.y + cross(m.x, m.y) * n.z);
    }
    if (tangents != nullptr) {
      posed.tangent = {normalize_extreme(m.vector(morph(tangents[vertex].xyz, tangent_offsets, vertex))),
                       tangents[vertex].w};
    }
    return posed;
  }

 private:
  LP_HD Float3 morph(Float3 value, const Float3* offsets, int vertex) const {
    for (int target = 0; offsets != nullptr && target < target_count; ++target) {
      if (weights[target] != 0) value += offsets[static_cast<size_t>(target) * vertex_count + vertex] * weights[target];
    }
    return value;
  }

  LP_HD Affine<float> blend_joints(int vertex) const {
    if (influences == nullptr) return render_from_rest[0];
    Affine<float> sum{{}, {}, {}, {}};
    for (int i = 0; i < influences_per_vertex; ++i) {
      const auto [joint, weight] = influences[static_cast<size_t>(vertex) * influences_per_vertex + i];
      if (weight == 0) continue;
      const Affine<float>& m = render_from_rest[joint];
      sum = {sum.x + m.x * weight, sum.y + m.y * weight, sum.z + m.z * weight, sum.origin + m.origin * weight};
    }
    return sum;
  }
};

}  // namespace lightproof::internal
