// An EmbreeScene holds Embree's acceleration structures for a set of geometry.
#pragma once

#include "device/cpu/embree_handles.h"
#include "device/geometry_set.h"

namespace lightproof::internal {

// Baked triangles, and placed or deforming instances, are separate Embree scenes, so motion rebuilds only the second.
// In both, a geometry's ID is its instance's index.
class EmbreeScene {
 public:
  explicit EmbreeScene(GeometrySet geometry);

  // Brings the second scene to the scene's current pose.
  void place_instances();

  const GeometrySet& geometry() const { return geometry_; }
  // Each of these scenes is null if it would be empty.
  RTCScene baked() const { return baked_.get(); }
  RTCScene placed() const { return placed_.get(); }

 private:
  GeometrySet geometry_;
  EmbreeSceneHandle baked_, placed_;
};

}  // namespace lightproof::internal
