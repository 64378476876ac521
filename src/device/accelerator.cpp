#include "device/accelerator.h"

#include <algorithm>

#include "device/bvh_builder.h"
#include "device/cpu/embree_scene.h"
#include "device/light_mounting.h"

namespace lightproof::internal {

Accelerator::Accelerator(const DeviceScene& scene, Cutout cutout, const std::function<bool(int)>& includes,
                         bool may_be_absent)
    : scene_(&scene) {
  GeometrySet geometry{&scene, {}, cutout, may_be_absent};
  for (int i = 0; i < std::ssize(scene.scene().instances); ++i) {
    if (includes(i)) geometry.instances.push_back(i);
  }
  tracer_ = {.scene = scene.view(), .cutout = cutout, .empty = geometry.instances.empty()};
  if (scene.device().is_cuda()) {
    bvh_ = std::make_shared<Bvh>(std::move(geometry));
    tracer_.bvh = bvh_->view();
  } else {
    list_if_few(geometry);
    embree_ = std::make_shared<EmbreeScene>(std::move(geometry));
    tracer_.embree = {embree_->baked(), embree_->placed()};
  }
}

void Accelerator::list_if_few(const GeometrySet& geometry) {
  std::vector<BvhTriangle> triangles;
  for (const int instance : geometry.instances) {
    const InstanceView& view = geometry.view(instance);
    if (!view.baked || geometry.is_cut(instance) ||
        std::ssize(triangles) + view.triangle_count > TriangleListView::kMostTriangles)
      return;
    for (int i = 0; i < view.triangle_count; ++i) triangles.push_back(geometry.triangle(instance, i));
  }
  std::vector<Float3> area_vectors(triangles.size());
  std::ranges::transform(triangles, area_vectors.begin(), &BvhTriangle::area_vector);
  few_triangles_ = scene_->device().upload(triangles);
  few_area_vectors_ = scene_->device().upload(area_vectors);
  tracer_.few = {few_triangles_.data(), few_area_vectors_.data(), static_cast<int>(triangles.size())};
}

Tracer Accelerator::tracer_for_shafts(double ray_count) const {
  constexpr double kRaysToRepayATriangle = 300;
  // Building takes about 500 bytes for each triangle.
  constexpr double kMostTriangles = 2e6;
  if (embree_ == nullptr) return tracer_;
  const double triangles = embree_->geometry().stored_triangle_count();
  if (triangles > min(ray_count / kRaysToRepayATriangle, kMostTriangles)) return tracer_;
  if (bvh_ == nullptr) bvh_ = std::make_shared<Bvh>(embree_->geometry());
  Tracer tracer = tracer_;
  tracer.bvh = bvh_->view();
  return tracer;
}

std::shared_ptr<Accelerator> Accelerator::sibling(Cutout cutout, const std::vector<bool>& includes,
                                                  bool may_be_absent) const {
  const std::tuple recipe(cutout, includes, may_be_absent);
  if (sibling_ != nullptr && recipe == sibling_recipe_) return sibling_;
  sibling_ = std::make_shared<Accelerator>(*scene_, cutout, [&](int i) { return includes[i]; }, may_be_absent);
  sibling_recipe_ = recipe;
  return sibling_;
}

void Accelerator::follow_pose() {
  tracer_.scene = scene_->view();
  if (scene_->has_moving_instances() && bvh_ != nullptr) {
    bvh_->place_instances();
    if (embree_ == nullptr) tracer_.bvh = bvh_->view();
  }
  if (scene_->has_moving_instances() && embree_ != nullptr) embree_->place_instances();
  if (mounts_lights_) mount_lights();
}

void Accelerator::mount_lights() {
  mounts_lights_ = true;
  scene_->device().launch(tracer_.scene.light_count, FindMountings{tracer_, scene_->lights_on_device()});
}

Accelerator opaque_pass_accelerator(const DeviceScene& scene) {
  Accelerator accelerator{scene, Cutout::kOpaquePass, [&](int i) {
                            const Instance& instance = scene.scene().instances[i];
                            return instance.role != Role::kProxy && !scene.scene().is_translucent(instance);
                          }};
  accelerator.mount_lights();
  return accelerator;
}

}  // namespace lightproof::internal
