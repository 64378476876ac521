// CameraMediaStorage owns the structures behind a CameraMedia.
#pragma once

#include "device/accelerator.h"
#include "transport/camera_media.h"

namespace lightproof::internal {

class CameraMediaStorage {
 public:
  explicit CameraMediaStorage(const DeviceScene& scene)
      : scene_(&scene), layers_(scene, Cutout::kMasks, [&](int i) {
          const Instance& instance = scene.scene().instances[i];
          return instance.role != Role::kProxy && scene.scene().is_translucent(instance);
        }) {}

  // Returns the camera media at the scene's current pose.
  CameraMedia media() {
    layers_.follow_pose();
    return {scene_->scene().fog, layers_.tracer()};
  }

 private:
  const DeviceScene* scene_;
  Accelerator layers_;
};

}  // namespace lightproof::internal
