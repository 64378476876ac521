// This file builds Lightproof's own BVH with Embree's builder.
#pragma once

#include "device/bvh.h"
#include "device/geometry_set.h"

namespace lightproof::internal {

// Baked triangles share one hierarchy and each other mesh has its own, so motion rebuilds only the top level.
class Bvh {
 public:
  explicit Bvh(GeometrySet geometry);

  // Rebuilds the top level for the scene's current pose.
  void place_instances();
  const BvhView& view() const { return view_; }

 private:
  struct Placed {
    BvhPlacement placement;
    Box<float> object_bounds;
  };

  GeometrySet geometry_;
  std::vector<Placed> placed_;
  Buffer<BvhNode> nodes_, placement_nodes_;
  Buffer<BvhTriangle> triangles_;
  Buffer<BvhPlacement> placements_;
  BvhView view_;
};

}  // namespace lightproof::internal
