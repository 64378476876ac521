// This file lists the triangles that lie in a shaft. The list spares each ray in the shaft a BVH traversal, since most
// shafts hold a few triangles, or none, or one that blocks them completely.
#pragma once

#include "core/subgroup.h"
#include "device/breadth_first.h"
#include "device/shaft.h"
#include "device/tracer.h"

namespace lightproof::internal {

// Holds the obstacles of one shaft for each lane of a subgroup.
template <class Real>
class Obstacles {
 public:
  // With more obstacles than this, rays are faster through the BVH.
  static constexpr uint32_t kMostListed = kLanes<Real> == 1 ? 32 : 64;
  static constexpr uint32_t kTooMany = kMostListed + 1;
  static constexpr uint32_t kCutOff = kMostListed + 2;

  // The caller owns the lists, so that a GPU can keep everything else in registers.
  struct Lists {
    std::array<Bits<Real>, kTooMany> items, instances;
  };

  LP_HD explicit Obstacles(Lists& lists) : lists_(&lists) {}

  // Finds the obstacles in each active lane's shaft. Inactive lanes get the count kTooMany.
  LP_HD void find(const BvhView& bvh, const SceneView& scene, const Shaft<Real>& shaft, Mask<Real> active) {
    counts_ = select(active, Bits<Real>(0U), Bits<Real>(kTooMany));
    if (!any(active)) return;
    const SlabShaft<Real> slabs(shaft);
    const auto give_up = [&](Mask<Real> lanes) {
      counts_ = select(active && lanes, Bits<Real>(kTooMany), counts_);
      active = active && !lanes;
    };
    Real boxes_left = kMostBoxes;
    const auto walk = [&](const BvhNode* nodes, int root, const SlabShaft<Real>& in_its_space, auto visit) {
      const auto meets = [&](const BvhBox& box) {
        const Mask<Real> met = active && in_its_space.meets(box.centre - box.half_size, box.centre + box.half_size);
        boxes_left = select(met, boxes_left - 1.0f, boxes_left);
        return any(met);
      };
      const auto goes_on = [&] {
        give_up(boxes_left < 0.0f);
        return any(active);
      };
      if (!walk_breadth_first<kLanes<Real>>(nodes, root, meets, visit, goes_on)) give_up(true);
    };
    const auto try_triangle = [&](int item, int instance) {
      const BvhTriangle triangle = placed(bvh, scene, item, instance);
      const Mask<Real> near = active && slabs.meets(min(triangle.a, min(triangle.b, triangle.c)),
                                                    max(triangle.a, max(triangle.b, triangle.c)));
      if (kLanes<Real> == 1 && !any(near)) return;
      const auto [may_cross, all_cross] = shaft.meet(triangle, near);
      for_each_lane<Real>(may_cross, [&](int lane) {
        const auto count = get_lane<uint32_t>(counts_, lane);
        set_lane(lists_->items[count], lane, static_cast<uint32_t>(item));
        if (bvh.placement_root != kEmptyLink) set_lane(lists_->instances[count], lane, static_cast<uint32_t>(instance));
      });
      const Mask<Real> cut_off = all_cross && Mask<Real>(triangle.cut == 0);
      counts_ = select(cut_off, Bits<Real>(kCutOff), select(may_cross, counts_ + 1U, counts_));
      active = active && !cut_off && counts_ != kTooMany;
    };
    walk(bvh.nodes, bvh.baked_root, slabs, [&](int item) { try_triangle(item, kNone); });
    if (bvh.placement_root == kEmptyLink) return;
    walk(bvh.placement_nodes, bvh.placement_root, slabs, [&](int place) {
      const BvhPlacement placement = bvh.placements[place];
      walk(bvh.nodes, placement.root,
           SlabShaft<Real>(shaft.transformed(scene.instances[placement.instance].object_from_render)),
           [&](int item) { try_triangle(item, placement.instance); });
    });
  }

  // Returns the number of obstacles in one lane's shaft, or kTooMany, or kCutOff if the shaft is fully blocked.
  LP_HD uint32_t count(int lane) const { return read_lane(counts_, lane); }

  // Returns which rays are blocked. They must lie within the shaft of lane `lane`, whose obstacles must be listed.
  // The whole subgroup must make this call.
  LP_HD Mask<Real> occlude(const Tracer& tracer, int lane, const Ray<Real>& ray, Mask<Real> active) const {
    const uint32_t listed = count(lane);
    if (listed == 0) return false;
    const ShearedRay<Real> sheared(ray);
    Mask<Real> open = active;
    for (uint32_t i = 0; i < listed && subgroup_ballot(open) != 0; ++i) {
      const int instance =
          tracer.bvh.placement_root != kEmptyLink ? static_cast<int>(read_lane(lists_->instances[i], lane)) : kNone;
      const BvhTriangle triangle =
          placed(tracer.bvh, tracer.scene, static_cast<int>(read_lane(lists_->items[i], lane)), instance);
      Real t = 0.0f;
      Vec2<Real> barycentrics;
      Mask<Real> stopped = sheared.template intersect<true>(
          triangle, [&] { return triangle.area_vector(); }, open, ray.t_max, t, barycentrics);
      if (triangle.cut != 0) {
        Real is_solid = 0.0f;
        for_each_lane<Real>(stopped, [&](int lane) {
          const Hit hit{triangle.instance, triangle.triangle, get_lane<Float2>(barycentrics, lane)};
          set_lane(is_solid, lane, stops_ray(tracer.scene, hit, tracer.cutout, RayGoal::kLight) ? 1.0f : 0.0f);
        });
        stopped = is_solid > 0.0f;
      }
      open = open && !stopped;
    }
    return active && !open;
  }

 private:
  static constexpr float kMostBoxes = 160;

  // Returns a triangle in render space.
  static LP_HD BvhTriangle placed(const BvhView& bvh, const SceneView& scene, int item, int instance) {
    const BvhTriangle triangle = bvh.triangles[item];
    if (instance == kNone) return triangle;
    const Affine<float>& m = scene.instances[instance].render_from_object;
    // Neighbouring triangles must get the same bits for a shared corner.
    const auto place = [&](const Float3& p) {
      const auto along = [&](int axis) {
        return multiply_add(m.x[axis], p.x, multiply_add(m.y[axis], p.y, multiply_add(m.z[axis], p.z, m.origin[axis])));
      };
      return Float3(along(0), along(1), along(2));
    };
    return {place(triangle.a), triangle.triangle, place(triangle.b), instance, place(triangle.c), triangle.cut};
  }

  Bits<Real> counts_ = kTooMany;
  Lists* lists_;
};

}  // namespace lightproof::internal
