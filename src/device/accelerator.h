// An Accelerator owns the acceleration structures behind a Tracer.
#pragma once

#include <functional>

#include "device/device_scene.h"
#include "device/tracer.h"

namespace lightproof::internal {

class Bvh;
class EmbreeScene;
struct GeometrySet;

class Accelerator {
 public:
  // Builds over the instances that `includes` accepts. With `may_be_absent`, rays heed SceneView::absent_instances.
  Accelerator(const DeviceScene& scene, Cutout cutout, const std::function<bool(int)>& includes,
              bool may_be_absent = false);

  // Updates the structures to the scene's pose. Call it after DeviceScene::set_time().
  void follow_pose();
  // Tells the device's lights, now and at each later pose, which of these surfaces they lie on.
  void mount_lights();

  const Tracer& tracer() const { return tracer_; }
  // Returns the tracer, with a BVH for shaft culling if `ray_count` shadow rays would repay building one. A GPU always
  // has that BVH.
  Tracer tracer_for_shafts(double ray_count) const;

  // Returns an accelerator over other instances of the same scene, each with a flag in `includes`. The last one is
  // kept, since a study makes many methods that all want the same.
  std::shared_ptr<Accelerator> sibling(Cutout cutout, const std::vector<bool>& includes, bool may_be_absent) const;

 private:
  void list_if_few(const GeometrySet& geometry);
  const DeviceScene* scene_;
  mutable std::shared_ptr<Bvh> bvh_;
  std::shared_ptr<EmbreeScene> embree_;
  Buffer<BvhTriangle> few_triangles_;
  Buffer<Float3> few_area_vectors_;
  Tracer tracer_;
  bool mounts_lights_ = false;
  mutable std::tuple<Cutout, std::vector<bool>, bool> sibling_recipe_;
  mutable std::shared_ptr<Accelerator> sibling_;
};

// Builds over the surfaces that direct lighting and the real-time methods see, which are at least half opaque.
Accelerator opaque_pass_accelerator(const DeviceScene& scene);

}  // namespace lightproof::internal
