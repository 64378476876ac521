// A game's shadow rays see a simpler world, with proxies in place of meshes and some objects left out.
#pragma once

#include "device/accelerator.h"

namespace lightproof::internal {

struct ShadowCasterRules {
  bool uses_proxies = true;  // This also leaves out the objects that are hidden from ray tracing.
  bool evaluates_masks = false;
  bool far_field = false;  // The far field keeps objects that would be culled for their distance.
  float cull_distance_m = 300;
  float cull_angle_degrees = 1;
};

class ShadowCasters {
 public:
  // Where the rules change nothing, the casters share `opaque_pass`.
  ShadowCasters(const DeviceScene& scene, const Accelerator& opaque_pass, const ShadowCasterRules& rules);

  void follow_pose();
  Tracer tracer() const;

  // Returns a flag on the device for each instance that is too far or too small to be traced, or null if none is.
  const uint8_t* culled() const { return any_culled_ ? culled_on_device_.data() : nullptr; }

 private:
  void cull();

  const DeviceScene* scene_;
  const Accelerator* opaque_pass_;
  ShadowCasterRules rules_;
  // In an animation, objects come and go. They then stay in the hierarchy, and each hit asks if its object is culled.
  bool culling_changes_;
  std::vector<Box<double>> mesh_bounds_;
  std::vector<uint8_t> culled_;
  Buffer<uint8_t> culled_on_device_;
  bool any_culled_ = false;
  std::shared_ptr<Accelerator> own_;
};

}  // namespace lightproof::internal
