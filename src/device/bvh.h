// Ray traversal for the GPU. It is plain code, so that tests can hold it to Embree on any machine.
#pragma once

#include "scene/mesh_point.h"

namespace lightproof {

// A link is a node's index or, if negative, the complement of (first item << kLeafCountBits | item count).
inline constexpr int kLeafCountBits = 3;
inline constexpr int kEmptyLink = ~0;
inline constexpr int kMaxBvhDepth = 64;

// Holds its children's boxes, so that one 64-byte read decides both (Aila and Laine 2009).
struct alignas(64) BvhNode {
  std::array<Box<float>, 2> boxes;
  std::array<int, 2> links{};
};

struct alignas(16) BvhTriangle {
  Float3 a;
  int triangle = 0;
  Float3 b;
  int instance = 0;  // of a baked triangle
  Float3 c;
  int cut = 0;  // whether single points of it must be asked if they stop a ray
};

// An instance whose triangles stay in object space.
struct BvhPlacement {
  int instance = 0;
  int root = kEmptyLink;
};

struct BvhView {
  const BvhNode* nodes = nullptr;
  const BvhTriangle* triangles = nullptr;
  const BvhNode* placement_nodes = nullptr;
  const BvhPlacement* placements = nullptr;
  int baked_root = kEmptyLink;
  int placement_root = kEmptyLink;
};

// Woop, Benthin and Wald 2013, "Watertight Ray/Triangle Intersection".
class ShearedRay {
 public:
  LP_HD explicit ShearedRay(const Ray<float>& ray) : origin_(ray.origin), direction_(ray.direction) {
    const Float3& d = direction_;
    const int axis = largest_axis(abs(d));
    const Float3 slope = d / -d[axis];
    across_ = axis == 0 ? Float3(slope.y, 1, 0) : (axis == 1 ? Float3(0, slope.z, 1) : Float3(1, 0, slope.x));
    down_ = axis == 0 ? Float3(slope.z, 0, 1) : (axis == 1 ? Float3(1, slope.x, 0) : Float3(0, 1, slope.y));
  }

  // Fills in the distance and barycentrics of a hit nearer than `t_max`.
  LP_HD bool intersect(const BvhTriangle& triangle, float t_max, Hit& hit) const {
    const Float2 a = project(triangle.a);
    const Float2 b = project(triangle.b);
    const Float2 c = project(triangle.c);
    const Float3 edges(edge(b, c), edge(c, a), edge(a, b));
    const float sum = edges.x + edges.y + edges.z;
    if ((min_component(edges) < 0 && max_component(edges) > 0) || sum == 0) return false;
    // The distance comes from the plane, whose rounding is what PlacedTriangle::safe_offset() allows for.
    const Float3 normal = PlacedTriangle{{triangle.a, triangle.b, triangle.c}}.area_vector();
    hit.t = dot(triangle.a - origin_, normal) / dot(direction_, normal);
    hit.barycentrics = {edges.y / sum, edges.z / sum};
    return hit.t > 0 && hit.t < t_max;
  }

 private:
  // Neighbouring triangles must get the same bits for a shared corner or edge, so nothing here is left for the
  // compiler to fuse as it likes.
  LP_HD Float2 project(const Float3& corner) const {
    const Float3 p = corner - origin_;
    return {fmaf(p.x, across_.x, fmaf(p.y, across_.y, p.z * across_.z)),
            fmaf(p.x, down_.x, fmaf(p.y, down_.y, p.z * down_.z))};
  }

  static LP_HD float edge(Float2 p, Float2 q) {
#ifdef __CUDA_ARCH__
    return __fmul_rn(p.x, q.y) - __fmul_rn(p.y, q.x);
#else
    return static_cast<float>(static_cast<double>(p.x) * q.y - static_cast<double>(p.y) * q.x);
#endif
  }

  Float3 origin_, direction_, across_, down_;
};

// Calls `visit(item)` for the leaves that the ray enters, nearer ones first, until it answers true. `t_max` may
// shrink meanwhile.
template <class Visit>
LP_HD bool walk_bvh(const BvhNode* nodes, int root, const Ray<float>& ray, const float& t_max, Visit visit) {
  const auto invert = [](float x) { return 1 / (abs(x) > 1e-20f ? x : 1e-20f); };
  const Float3 inverse(invert(ray.direction.x), invert(ray.direction.y), invert(ray.direction.z));
  // Boxes are widened by the rounding of this test (Ize 2013), or a ray could slip between two of them.
  const auto entry = [&](const Box<float>& box) {
    const Float3 low = (box.low - ray.origin) * inverse;
    const Float3 high = (box.high - ray.origin) * inverse;
    const float enters = max(max_component(min(low, high)), 0.0f);
    return enters <= min(min_component(max(low, high)), t_max) * (1 + 0x1p-20f) ? enters : kInfinity;
  };

  int stack[kMaxBvhDepth];  // NOLINT(modernize-avoid-c-arrays)
  int depth = 0;
  int link = root;
  while (true) {
    while (link >= 0) {
      const BvhNode node = nodes[link];
      const float first = entry(node.boxes[0]);
      const float second = entry(node.boxes[1]);
      if (min(first, second) == kInfinity) {
        if (depth == 0) return false;
        link = stack[--depth];
      } else {
        link = first <= second ? node.links[0] : node.links[1];
        if (max(first, second) < kInfinity) stack[depth++] = first <= second ? node.links[1] : node.links[0];
      }
    }
    const int begin = ~link >> kLeafCountBits;
    const int end = begin + (~link & ((1 << kLeafCountBits) - 1));
    for (int item = begin; item < end; ++item) {
      if (visit(item)) return true;
    }
    if (depth == 0) return false;
    link = stack[--depth];
  }
}

// The nearest hit or, with `kAnyHit`, the first that is found.
template <bool kAnyHit>
LP_HD Hit trace_bvh(const BvhView& bvh, const SceneView& scene, Cutout cutout, const Ray<float>& ray) {
  Hit nearest{.t = ray.t_max};
  const auto trace_triangles = [&](int root, const Ray<float>& local, int instance) {
    const ShearedRay sheared(local);
    return walk_bvh(bvh.nodes, root, local, nearest.t, [&](int item) {
      const BvhTriangle triangle = bvh.triangles[item];
      Hit hit{instance == kNone ? triangle.instance : instance, triangle.triangle};
      if (!sheared.intersect(triangle, nearest.t, hit)) return false;
      if (triangle.cut != 0 && !stops_ray(scene, hit, cutout)) return false;
      nearest = hit;
      return kAnyHit;
    });
  };
  if (trace_triangles(bvh.baked_root, ray, kNone) || bvh.placement_root == kEmptyLink) return nearest;
  walk_bvh(bvh.placement_nodes, bvh.placement_root, ray, nearest.t, [&](int item) {
    const BvhPlacement placement = bvh.placements[item];
    const Affine<float>& to_object = scene.instances[placement.instance].object_from_render;
    return trace_triangles(placement.root, {to_object.point(ray.origin), to_object.vector(ray.direction)},
                           placement.instance);
  });
  return nearest;
}

}  // namespace lightproof
