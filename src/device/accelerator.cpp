#include "device/accelerator.h"

#include "device/bvh_builder.h"
#include "device/cpu/embree_scene.h"

namespace lightproof {

Accelerator::Accelerator(const DeviceScene& scene, Cutout cutout, const std::function<bool(const Instance&)>& includes)
    : scene_(&scene) {
  GeometrySet geometry{&scene, {}, cutout};
  const std::vector<Instance>& instances = scene.scene().instances;
  for (size_t i = 0; i < instances.size(); ++i) {
    if (includes(instances[i])) geometry.instances.push_back(static_cast<int>(i));
  }
  tracer_ = {.scene = scene.view(), .cutout = cutout, .empty = geometry.instances.empty()};
  if (scene.device().is_cuda()) {
    bvh_ = std::make_shared<Bvh>(std::move(geometry));
    tracer_.bvh = bvh_->view();
  } else {
    embree_ = std::make_shared<EmbreeScene>(std::move(geometry));
    tracer_.embree = {embree_->baked(), embree_->placed()};
  }
}

void Accelerator::follow_pose() {
  tracer_.scene = scene_->view();
  if (!scene_->has_moving_instances()) return;
  if (bvh_ != nullptr) {
    bvh_->place_instances();
    tracer_.bvh = bvh_->view();
  } else {
    embree_->place_instances();
  }
}

Accelerator opaque_pass_accelerator(const DeviceScene& scene) {
  return {scene, Cutout::kOpaquePass, [](const Instance&) { return true; }};
}

}  // namespace lightproof
