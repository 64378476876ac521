#include "device/device_scene.h"

#include <algorithm>
#include <utility>

#include "core/parallel.h"
#include "device/deformer.h"

namespace lightproof::internal {
namespace {

// Rays are fastest through one hierarchy in render space, so a mesh's instances are baked into it while all the copies
// add at most this many triangles.
constexpr size_t kMaxCopiedTriangles = 2'000'000;

// Lamps and decals are often modelled in the very plane of a wall. Moving them forwards by a few times the rounding
// of their corners makes every ray agree on which is in front.
void lift_off_its_backing(const Mesh& mesh, bool mirrored, std::vector<Float3>& positions) {
  std::vector<Double3> normals(positions.size());
  float magnitude = 0;
  for (const Float3& p : positions) magnitude = max(magnitude, max_component(abs(p)));
  for (const Triangle& t : mesh.triangles) {
    const Double3 area = cross(Double3(positions[t[1]] - positions[t[0]]), Double3(positions[t[2]] - positions[t[0]]));
    for (const uint32_t vertex : t) normals[vertex] += mirrored ? -area : area;
  }
  for (size_t i = 0; i < positions.size(); ++i) positions[i] += Float3(normalize(normals[i])) * (0x1p-18f * magnitude);
}

// `locate` says where each array is to be found.
template <class Locate>
void point_at(InstanceView& view, const Mesh& mesh, const std::vector<Float3>& baked_positions, Locate locate) {
  view.triangles = locate(mesh.triangles);
  view.positions = locate(view.baked ? baked_positions : mesh.positions);
  view.normals = locate(mesh.normals);
  view.tangents = locate(mesh.tangents);
  view.colors = locate(mesh.colors);
  for (size_t set = 0; set < mesh.uv_sets.size(); ++set) view.uv_sets[set] = locate(mesh.uv_sets[set]);
}

void place(InstanceView& view, const Transform& transform, const Transform& previous) {
  view.mirrored = transform.determinant() < 0;
  view.collapsed = transform.determinant() == 0;
  // A mesh that is squashed flat has no inverse. With a zero one, it falls back on its face normals.
  const Transform inverse = view.collapsed ? Transform::scaling({}) : transform.inverse();
  view.render_from_object = transform.to_float();
  view.object_from_render = inverse.to_float();
  if (!view.baked) view.previous_from_current = (previous * inverse).to_float();
}

}  // namespace

DeviceScene::DeviceScene(Device device, const Scene& scene, double time_s, Viewport viewport)
    : device_(std::move(device)),
      scene_(&scene),
      viewport_(std::move(viewport)),
      time_s_(time_s),
      pose_(pose_at(scene, time_s, viewport_)),
      share_(device_),
      instances_(device_.allocate<InstanceView>(scene.instances.size())),
      lights_(device_.allocate<Light>(scene.lights.size())) {
  choose_and_bake_instances();
  upload_arrays();
  view_.instances = instances_.data();
  view_.lights = lights_.data();
  view_.light_count = static_cast<int>(scene.lights.size());
  // Posing twice leaves the first frame without motion.
  deformer_->follow(pose_);
  upload_pose(pose_.render_from_instance);
}

void DeviceScene::set_time(double time_s) {
  time_s_ = time_s;
  const Pose previous = std::exchange(pose_, pose_at(*scene_, time_s, viewport_, pose_.origin));
  if (light_edit_) light_edit_(pose_.lights);
  upload_pose(previous.render_from_instance);
}

void DeviceScene::set_viewport(Viewport viewport) {
  viewport_ = std::move(viewport);
  set_time(time_s_);
}

void DeviceScene::edit_lights(std::function<void(std::vector<Light>&)> edit) {
  light_edit_ = std::move(edit);
  set_time(time_s_);
}

void DeviceScene::choose_and_bake_instances() {
  const std::vector<bool> moving = moving_instances(*scene_);
  has_moving_instances_ = std::ranges::find(moving, true) != moving.end();
  std::vector<size_t> uses(scene_->meshes.size());
  for (const Instance& instance : scene_->instances) uses[instance.mesh] += instance.deforms() ? 0 : 1;

  std::vector<bool> bakes;
  size_t budget = kMaxCopiedTriangles;
  for (size_t mesh = 0; mesh < uses.size(); ++mesh) {
    const size_t copied = (std::max<size_t>(uses[mesh], 1) - 1) * scene_->meshes[mesh].triangles.size();
    bakes.push_back(copied <= budget);
    if (bakes.back()) budget -= copied;
  }

  host_instances_.resize(scene_->instances.size());
  baked_positions_.resize(scene_->instances.size());
  parallel_for(host_instances_.size(), [&](size_t i) {
    const Instance& instance = scene_->instances[i];
    const Mesh& mesh = scene_->meshes[instance.mesh];
    InstanceView& view = host_instances_[i];
    view.triangle_count = static_cast<int>(mesh.triangles.size());
    view.vertex_count = static_cast<int>(mesh.positions.size());
    view.material = instance.material;
    view.channels = instance.channels;
    view.casts_shadows = instance.casts_shadows;
    view.baked = bakes[instance.mesh] && !moving[i] && !instance.deforms();
    if (view.baked) {
      baked_positions_[i].reserve(mesh.positions.size());
      for (const Float3& p : mesh.positions) {
        baked_positions_[i].emplace_back(pose_.render_from_instance[i].point(Double3(p)));
      }
      if (scene_->emits(instance) || scene_->materials[instance.material].is_transparent()) {
        lift_off_its_backing(mesh, pose_.render_from_instance[i].determinant() < 0, baked_positions_[i]);
      }
    }
    point_at(view, mesh, baked_positions_[i], kInPlace);
  });
}

void DeviceScene::upload_arrays() {
  for (const Texture& texture : scene_->textures) textures_.push_back(texture.view(std::ref(share_)));
  view_.textures = share_(textures_);
  view_.materials = share_(scene_->materials);
  view_.profiles = share_(scene_->profiles);
  device_instances_ = host_instances_;
  for (size_t i = 0; i < device_instances_.size(); ++i)
    point_at(device_instances_[i], scene_->meshes[scene_->instances[i].mesh], baked_positions_[i], std::ref(share_));
  deformer_ = std::make_shared<Deformer>(device_, *scene_, share_, device_instances_);
}

void DeviceScene::read_deformed(int instance, Float3* positions) const {
  LP_ASSERT(scene_->instances[instance].deforms());
  const InstanceView& view = device_instances_[instance];
  device_.backend().copy_to_host(positions, view.positions, view.vertex_count * sizeof(Float3));
}

void DeviceScene::upload_pose(const std::vector<Transform>& previous) {
  for (size_t i = 0; i < host_instances_.size(); ++i) {
    const Instance& instance = scene_->instances[i];
    for (InstanceView* view : {&host_instances_[i], &device_instances_[i]}) {
      if (instance.deforms()) {
        view->mirrored = pose_.render_from_rest[instance.first_joint].determinant() < 0;
      } else {
        place(*view, pose_.render_from_instance[i], previous[i]);
      }
    }
  }
  instances_.write(device_instances_);
  deformer_->follow(pose_);
  lights_.write(pose_.lights);
  view_.camera = pose_.camera;
  view_.fog_depth_m = scene_->fog.distance_m;
}

}  // namespace lightproof::internal
