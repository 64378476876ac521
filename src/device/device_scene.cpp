#include "device/device_scene.h"

#include <algorithm>
#include <utility>

#include "core/parallel.h"

namespace lightproof::internal {
namespace {

// Rays are fastest through one hierarchy in render space, so a mesh's instances are baked into it while all the copies
// add at most this many triangles.
constexpr size_t kMaxCopiedTriangles = 2'000'000;

const std::vector<float>& byte_decoding_table(bool srgb) {
  static const std::array<std::vector<float>, 2> tables = [] {
    std::array<std::vector<float>, 2> result;
    for (int byte = 0; byte < 256; ++byte) {
      result[0].push_back(static_cast<float>(byte) / 255);
      result[1].push_back(srgb_to_linear(result[0].back()));
    }
    return result;
  }();
  return tables[srgb ? 1 : 0];
}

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

}  // namespace

template <class T>
const T* DeviceScene::share(const std::vector<T>& values) {
  if (values.empty()) return nullptr;
  if (!device_.is_cuda()) return values.data();
  using Copy = std::shared_ptr<Buffer<T>>;
  std::any& copy = shared_[values.data()];
  if (!copy.has_value()) copy = std::make_shared<Buffer<T>>(device_.upload(values));
  return std::any_cast<const Copy&>(copy)->data();
}

DeviceScene::DeviceScene(Device device, const Scene& scene, double time_s, Viewport viewport)
    : device_(std::move(device)),
      scene_(&scene),
      viewport_(std::move(viewport)),
      time_s_(time_s),
      pose_(pose_at(scene, time_s, viewport_)),
      instances_(device_.allocate<InstanceView>(scene.instances.size())),
      lights_(device_.allocate<Light>(scene.lights.size())) {
  choose_and_bake_instances();
  upload_textures();
  view_.instances = instances_.data();
  view_.materials = share(scene.materials);
  view_.lights = lights_.data();
  view_.light_count = static_cast<int>(scene.lights.size());
  view_.profiles = share(scene.profiles);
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
  for (const Instance& instance : scene_->instances) ++uses[instance.mesh];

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
    view.baked = bakes[instance.mesh] && !moving[i];
    if (view.baked) {
      baked_positions_[i].reserve(mesh.positions.size());
      for (const Float3& p : mesh.positions) {
        baked_positions_[i].emplace_back(pose_.render_from_instance[i].point(Double3(p)));
      }
      if (scene_->emits(instance) || scene_->materials[instance.material].is_transparent()) {
        lift_off_its_backing(mesh, pose_.render_from_instance[i].determinant() < 0, baked_positions_[i]);
      }
    }
    point_at(view, mesh, baked_positions_[i],
             [](const auto& values) { return values.empty() ? nullptr : values.data(); });
  });
}

void DeviceScene::upload_textures() {
  for (const Texture& texture : scene_->textures) {
    textures_.push_back(
        {texture.size, share(texture.bytes), share(byte_decoding_table(texture.srgb)), share(texture.floats)});
  }
  view_.textures = share(textures_);
}

void DeviceScene::upload_pose(const std::vector<Transform>& previous) {
  std::vector<InstanceView> on_device;
  on_device.reserve(host_instances_.size());
  for (size_t i = 0; i < host_instances_.size(); ++i) {
    const Transform& transform = pose_.render_from_instance[i];
    InstanceView& view = host_instances_[i];
    view.mirrored = transform.determinant() < 0;
    view.collapsed = transform.determinant() == 0;
    // A mesh that is squashed flat has no inverse. With a zero one, it falls back on its face normals.
    const Transform inverse = view.collapsed ? Transform::scaling({}) : transform.inverse();
    view.render_from_object = transform.to_float();
    view.object_from_render = inverse.to_float();
    if (!view.baked) view.previous_from_current = (previous[i] * inverse).to_float();
    point_at(on_device.emplace_back(view), scene_->meshes[scene_->instances[i].mesh], baked_positions_[i],
             [&](const auto& values) { return share(values); });
  }
  instances_.write(on_device);
  lights_.write(pose_.lights);
  view_.camera = pose_.camera;
  view_.fog_depth_m = scene_->fog.distance_m;
}

}  // namespace lightproof::internal
