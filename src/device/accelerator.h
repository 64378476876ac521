// Owns the structures behind a Tracer.
#pragma once

#include <functional>

#include "device/device_scene.h"
#include "device/tracer.h"

namespace lightproof {

class Bvh;
class EmbreeScene;

class Accelerator {
 public:
  // Over the instances that `includes` accepts.
  Accelerator(const DeviceScene& scene, Cutout cutout, const std::function<bool(const Instance&)>& includes);

  // Call after DeviceScene::set_time().
  void follow_pose();
  const Tracer& tracer() const { return tracer_; }

 private:
  const DeviceScene* scene_;
  std::shared_ptr<Bvh> bvh_;
  std::shared_ptr<EmbreeScene> embree_;
  Tracer tracer_;
};

// The surfaces that `--direct` and the real-time methods see: those that are at least half opaque.
Accelerator opaque_pass_accelerator(const DeviceScene& scene);

}  // namespace lightproof
