#include "realtime/stages/shadow_casters.h"

#include <algorithm>

namespace lightproof::internal {

ShadowCasters::ShadowCasters(const DeviceScene& scene, const Accelerator& opaque_pass, const ShadowCasterRules& rules)
    : scene_(&scene),
      opaque_pass_(&opaque_pass),
      rules_(rules),
      culling_changes_(scene.scene().duration_s() > 0),
      mesh_bounds_(mesh_bounds(scene.scene())),
      culled_(scene.scene().instances.size()),
      culled_on_device_(scene.device().allocate<uint8_t>(culled_.size())) {
  cull();
  const std::vector<Instance>& instances = scene.scene().instances;
  const bool differs = any_culled_ || culling_changes_ || std::ranges::any_of(instances, [&](const Instance& instance) {
                         const bool masked = scene.scene().materials[instance.material].alpha_mode == AlphaMode::kMask;
                         return (rules.uses_proxies && instance.role != Role::kBoth) ||
                                (masked && !rules.evaluates_masks) || !instance.casts_shadows;
                       });
  if (!differs) return;
  const Role left_out = rules.uses_proxies ? Role::kSurfaceOnly : Role::kProxy;
  std::vector<bool> casts(instances.size());
  for (size_t i = 0; i < casts.size(); ++i)
    casts[i] = instances[i].casts_shadows && instances[i].role != left_out &&
               !scene.scene().is_translucent(instances[i]) && (culling_changes_ || culled_[i] == 0);
  own_ = opaque_pass.sibling(rules.evaluates_masks ? Cutout::kOpaquePass : Cutout::kOpaquePassWithoutMasks, casts,
                             culling_changes_);
}

void ShadowCasters::cull() {
  const Pose& pose = scene_->pose();
  const double least_sine = std::sin(radians(rules_.cull_angle_degrees) / 2);
  for (size_t i = 0; i < culled_.size(); ++i) {
    const Box<double> box = bounds_of_instance(scene_->scene(), mesh_bounds_, pose, i);
    const double radius_m = length(box.size()) / 2;
    const double distance_m = length(box.centre() - Double3(pose.camera.position));
    const bool distant = distance_m - radius_m > rules_.cull_distance_m;
    culled_[i] = (distant ? !rules_.far_field : radius_m < least_sine * distance_m) ? 1 : 0;
  }
  any_culled_ = std::ranges::count(culled_, 1) > 0;
  culled_on_device_.write(culled_);
}

void ShadowCasters::follow_pose() {
  if (!own_) return;
  own_->follow_pose();
  if (culling_changes_) cull();
}

Tracer ShadowCasters::tracer() const {
  Tracer result = own_ ? own_->tracer() : opaque_pass_->tracer();
  result.scene.absent_instances = culled();
  return result;
}

}  // namespace lightproof::internal
