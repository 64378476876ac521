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

namespace {

// A placed model's items start at these places in the scene's lists.
struct Starts {
  int node, joint, morph_weight;

  explicit Starts(const Scene& scene)
      : node(static_cast<int>(scene.nodes.size())),
        joint(static_cast<int>(scene.joints.size())),
        morph_weight(static_cast<int>(scene.morph_weights.size())) {}
};

Track& track_of(Clip::Property property, int item, const Starts& starts, Scene& scene,
                std::vector<SceneLight>& lights) {
  switch (property) {
    using enum Clip::Property;
    case kTranslation:
      return scene.nodes[starts.node + item].translation;
    case kRotation:
      return scene.nodes[starts.node + item].rotation;
    case kScale:
      return scene.nodes[starts.node + item].scale;
    case kMorphWeight:
      return scene.morph_weights[starts.morph_weight + item];
    case kIntensity:
      return lights[item].dimmer;
    case kColor:
      return lights[item].tint;
    case kRange:
      return lights[item].range_m;
    case kInnerAngle:
      return lights[item].inner_angle;
    default:
      return lights[item].outer_angle;
  }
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
  const Starts starts(scene);
  const auto in_scene = [&](int node) { return node == kNone ? placement.parent_node : starts.node + node; };
  const auto rules_at = [&](int node) -> const SurfaceRules& {
    return node == kNone || placement.node_rules.empty() ? placement.rules : placement.node_rules[node];
  };
  for (const Node& node : model.nodes) scene.nodes.emplace_back(node).parent = in_scene(node.parent);
  for (const Joint& joint : model.joints) scene.joints.push_back({in_scene(joint.node), joint.node_from_rest});
  scene.morph_weights.insert(scene.morph_weights.end(), model.morph_weights.begin(), model.morph_weights.end());
  for (const Instance& instance : model.instances) {
    const SurfaceRules& rules = rules_at(instance.node);
    if (rules.is_hidden) continue;
    scene.instances.push_back({instance.mesh, rules.material == kNone ? instance.material : rules.material,
                               in_scene(instance.node), rules.channels, placement.role, rules.casts_shadows,
                               instance.deforms() ? starts.joint + instance.first_joint : kNone,
                               starts.morph_weight + instance.first_weight});
  }
  std::vector<SceneLight> lights = model.lights;
  for (const Clip* clip : placement.clips) {
    for (const auto& [target, track] : clip->tracks)
      track_of(target.first, target.second, starts, scene, lights) = track;
  }
  if (placement.role == Role::kProxy) return;

  // A model that has been moved is no longer in its editor's coordinates. Unreal prevails, since a level that is built
  // there often has props from Blender.
  if (model.editor != Editor::kUnknown && scene.editor != Editor::kUnreal &&
      stays_at_the_origin(scene, placement.parent_node))
    scene.editor = model.editor;
  for (const SceneCamera& camera : model.cameras) scene.cameras.emplace_back(camera).node = in_scene(camera.node);
  for (SceneLight& light : lights) {
    if (!placement.has_lights || rules_at(light.node).is_hidden) continue;
    light.node = in_scene(light.node);
    scene.lights.push_back(std::move(light));
  }
}

std::vector<const Clip*> play_default_clips(const Model& model, const Path& file, Scene& scene) {
  std::vector<const Clip*> clips = default_clips(model.clips);
  if (clips.size() < model.clips.size()) {
    scene.warnings.insert(
        fmt::format("{}: \"{}\" plays, and {} of its other clips cannot play with it; an object's \"clip\" chooses one",
                    file.filename().string(), clips.front()->name, model.clips.size() - clips.size()));
  }
  return clips;
}

}  // namespace lightproof::internal
