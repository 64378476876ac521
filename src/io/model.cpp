#include "io/model.h"

#include <fmt/format.h>

#include "core/error.h"
#include "io/assimp/assimp_import.h"
#include "io/gltf/gltf_import.h"

namespace lightproof::internal {
namespace {

bool stays_at_the_origin(const Scene& scene, int node) {
  for (; node != kNone; node = scene.nodes[node].parent) {
    const Transform placed = scene.nodes[node].at(0);
    const Transform home;
    if (scene.nodes[node].varies() || max_component(abs(placed.x - home.x) + abs(placed.y - home.y) +
                                                    abs(placed.z - home.z) + abs(placed.origin)) > 0)
      return false;
  }
  return true;
}

}  // namespace

Model import_model(const Path& file, const ImportTarget& target) {
  if (is_gltf(file)) return import_gltf(file, target);
  if (is_model(file)) return import_with_assimp(file, target);
  throw InputError(file.string() + ": is not a kind of model that can be read: .gltf, .glb, .obj, .fbx or .ply");
}

void place_model(const Model& model, const Placement& placement, Scene& scene) {
  if (scene.instances.size() + model.instances.size() > kMaxInstances) {
    throw InputError(fmt::format("the scene has more than the limit of {} mesh instances", kMaxInstances));
  }
  if (scene.lights.size() + model.lights.size() > kMaxLights) {
    throw InputError(fmt::format("the scene has more than the limit of {} lights", kMaxLights));
  }
  const auto in_scene = [&, first = static_cast<int>(scene.nodes.size())](int node) {
    return node == kNone ? placement.parent_node : first + node;
  };
  for (const Node& node : model.nodes) scene.nodes.emplace_back(node).parent = in_scene(node.parent);
  for (const Instance& instance : model.instances) {
    scene.instances.push_back({instance.mesh, placement.material == kNone ? instance.material : placement.material,
                               in_scene(instance.node), placement.channels, placement.role});
  }
  if (placement.role == Role::kProxy) return;

  // A model that has been moved is no longer in its editor's coordinates. Unreal prevails, since a level that is built
  // there often has props from Blender.
  if (model.editor != Editor::kUnknown && scene.editor != Editor::kUnreal &&
      stays_at_the_origin(scene, placement.parent_node))
    scene.editor = model.editor;
  for (const SceneCamera& camera : model.cameras) scene.cameras.emplace_back(camera).node = in_scene(camera.node);
  if (!placement.has_lights) return;
  for (const SceneLight& light : model.lights) scene.lights.emplace_back(light).node = in_scene(light.node);
}

void set_cone(Light& light, double inner_angle, double outer_angle) {
  const double versine = 1 - std::cos(outer_angle);
  light.versine_outer = static_cast<float>(versine);
  light.inverse_cos_span =
      static_cast<float>(1 / max(std::cos(inner_angle) - std::cos(outer_angle), 1e-7 * versine + 1e-30));
}

}  // namespace lightproof::internal
