// This file builds Lightproof's own BVH with Embree's builder.
#pragma once

#include "device/bvh.h"
#include "device/geometry_set.h"

namespace lightproof::internal {

// Baked triangles share one hierarchy and each other mesh has its own, so motion rebuilds only the top level. A
// deforming instance's hierarchy is built for its rest shape, and refitted on the device to each pose.
class Bvh {
 public:
  explicit Bvh(GeometrySet geometry);

  // Refits the deforming instances, and rebuilds the top level, for the scene's current pose.
  void place_instances();
  const BvhView& view() const { return view_; }

 private:
  struct Placed {
    BvhPlacement placement;
    Box<float> object_bounds;
  };

  void refit() const;

  GeometrySet geometry_;
  std::vector<Placed> placed_;
  Buffer<BvhNode> nodes_, placement_nodes_;
  Buffer<BvhTriangle> triangles_;
  Buffer<BvhPlacement> placements_;
  // The deforming instances' triangles come first. Their nodes are listed by height, so children come before parents.
  int deforming_triangles_ = 0;
  std::vector<Buffer<int>> deforming_nodes_;
  BvhView view_;
};

}  // namespace lightproof::internal
