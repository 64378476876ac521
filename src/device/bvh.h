// This is Lightproof's own BVH, for rays on the GPU and for shafts on either device. It is portable code, so that tests
// can compare it with Embree on any machine.
#pragma once

#include "device/triangle_test.h"

namespace lightproof::internal {

// A link is a node's index or, if negative, the complement of (first item << kLeafCountBits | item count).
inline constexpr int kLeafCountBits = 3;
inline constexpr int kEmptyLink = ~0;
inline constexpr int kMaxBvhDepth = 64;

// A centre and a half size let the box test use multiply-adds, which a GPU does twice as fast as comparisons.
struct BvhBox {
  Float3 centre, half_size;

  BvhBox() = default;
  // The box is widened by the ray test's rounding error, or a ray could slip between two boxes.
  LP_HD explicit BvhBox(const Box<float>& box)
      : centre(box.centre()), half_size(box.size() * 0.5f + max(abs(box.low), abs(box.high)) * 0x1p-21f) {}
};

// A node holds its children's boxes, so that one 64-byte read tests both (Aila and Laine 2009).
struct alignas(64) BvhNode {
  std::array<BvhBox, 2> boxes;
  std::array<int, 2> links{};
};

// Refers to an instance whose triangles stay in object space.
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

  LP_HD bool exists() const { return triangles != nullptr; }
};

// Holds a ray's precomputed terms for slab tests against boxes.
struct SlabRay {
  Float3 inverse, start;

  LP_HD explicit SlabRay(const Ray<float>& ray)
      : inverse(invert(ray.direction.x), invert(ray.direction.y), invert(ray.direction.z)),
        start(ray.origin * inverse) {}

  // Distances are compared as integers, because a GPU takes the minimum or maximum of three at once. Non-negative
  // floats keep their order as integers, and negative ones stay negative.
  LP_HD bool meets(const BvhBox& box, float t_max, int& enters) const {
    // The slack, in units of the last place, allows for rounding that grows with distance (Ize 2013).
    constexpr int kSlack = 32;
    const auto whole = [](float t) { return std::bit_cast<int>(t); };
    const Float3 middle = box.centre * inverse - start;
    const Float3 near = middle - box.half_size * abs(inverse);
    const Float3 far = middle + box.half_size * abs(inverse);
    enters = max(max(max(whole(near.x), whole(near.y)), whole(near.z)), 0);
    return enters <= min(min(min(whole(far.x), whole(far.y)), whole(far.z)) + kSlack, whole(t_max) + kSlack);
  }

  static LP_HD float invert(float x) { return 1 / (abs(x) > 1e-20f ? x : 1e-20f); }
};

template <class Visit>
LP_HD void for_each_item(int leaf_link, Visit visit) {
  const int begin = ~leaf_link >> kLeafCountBits;
  const int end = begin + (~leaf_link & ((1 << kLeafCountBits) - 1));
  for (int item = begin; item < end; ++item) visit(item);
}

// Calls `visit(item)` for the leaves that the ray enters. `visit` may shorten `t_max`, or end the traversal by making
// it negative.
template <bool kNearFirst, class Visit>
LP_HD void walk_bvh(const BvhNode* nodes, int root, const Ray<float>& ray, const float& t_max, Visit visit) {
  const SlabRay slabs(ray);

  int stack[kMaxBvhDepth];  // NOLINT(modernize-avoid-c-arrays)
  int depth = 0;
  int link = root;
  while (true) {
    while (link >= 0) {
      const BvhNode node = nodes[link];
      Int2 enters;
      const bool first = slabs.meets(node.boxes[0], t_max, enters.x);
      const bool second = slabs.meets(node.boxes[1], t_max, enters.y);
      if (first && second) {
        const bool swapped = kNearFirst && enters.y < enters.x;
        link = swapped ? node.links[1] : node.links[0];
        stack[depth++] = swapped ? node.links[0] : node.links[1];
      } else if (first || second) {
        link = first ? node.links[0] : node.links[1];
      } else {
        if (depth == 0) return;
        link = stack[--depth];
      }
    }
    for_each_item(link, visit);
    if (depth == 0 || t_max < 0) return;
    link = stack[--depth];
  }
}

// Returns the nearest hit. With `kAnyHit`, the result says only whether there is a hit.
template <bool kAnyHit>
LP_HD Hit trace_bvh(const BvhView& bvh, const SceneView& scene, Cutout cutout, const Ray<float>& ray,
                    RayGoal goal = RayGoal::kSurface) {
  Hit nearest{.t = ray.t_max};
  const auto trace_triangles = [&](int root, const Ray<float>& local, int instance) {
    const ShearedRay<float> sheared(local);
    walk_bvh<!kAnyHit>(bvh.nodes, root, local, nearest.t, [&](int item) {
      const BvhTriangle triangle = bvh.triangles[item];
      Hit hit{instance == kNone ? triangle.instance : instance, triangle.triangle};
      if (!sheared.intersect<true>(
              triangle, [&] { return triangle.area_vector(); }, true, nearest.t, hit.t, hit.barycentrics))
        return;
      if (triangle.cut == 0 || stops_ray(scene, Hit(hit), cutout, goal))
        nearest = kAnyHit ? Hit{.instance = 0, .t = -1} : hit;
    });
  };
  trace_triangles(bvh.baked_root, ray, kNone);
  if (bvh.placement_root == kEmptyLink) return nearest;
  walk_bvh<!kAnyHit>(bvh.placement_nodes, bvh.placement_root, ray, nearest.t, [&](int item) {
    const BvhPlacement placement = bvh.placements[item];
    const Affine<float>& to_object = scene.instances[placement.instance].object_from_render;
    trace_triangles(placement.root, {to_object.point(ray.origin), to_object.vector(ray.direction)}, placement.instance);
  });
  return nearest;
}

}  // namespace lightproof::internal
