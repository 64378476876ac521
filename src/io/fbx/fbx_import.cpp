#include "io/fbx/fbx_import.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "io/assimp/assimp_common.h"
#include "io/assimp/assimp_file.h"
#include "io/fbx/fbx_animation.h"
#include "io/fbx/fbx_camera.h"
#include "io/fbx/fbx_light.h"
#include "io/fbx/fbx_material.h"
#include "io/fbx/fbx_transform.h"

namespace lightproof::internal {
namespace {

// Returns the children that Assimp makes nodes of, in its order. Names cannot match the two, since they may repeat.
std::vector<const FbxObject*> fbx_children(const FbxObject& parent) {
  std::vector<const FbxObject*> children = parent.sources_of("Model");
  std::erase_if(children, [](const FbxObject* child) {
    return child->subclass == "IKEffector" || child->subclass == "FKEffector";
  });
  return children;
}

// Assimp would follow a cycle for ever.
void check_fbx_hierarchy(const FbxObject& model, int depth, size_t& visits_left) {
  if (depth > kMaxNesting || visits_left-- == 0)
    model.fail(fmt::format("it is its own ancestor, has many parents, or nests deeper than {} levels", kMaxNesting));
  for (const FbxObject* child : fbx_children(model)) check_fbx_hierarchy(*child, depth + 1, visits_left);
}

// Assimp splits a geometry into a mesh for each slot of material, in the order of their first use.
std::vector<double> fbx_material_slots(const FbxObject& geometry) {
  const FbxRecord& layer = (*geometry.record)["LayerElementMaterial"];
  std::vector<double> slots;
  std::set<double> seen;
  for (const double slot : layer["Materials"].numbers()) {
    if (seen.insert(slot).second) slots.push_back(slot);
  }
  if (slots.empty() || layer["MappingInformationType"].text() != "ByPolygon") slots.resize(1);
  return slots;
}

bool is_fbx_lod_group(const FbxObject& model) {
  const std::vector<const FbxObject*> attributes = model.sources_of("NodeAttribute");
  return model.subclass == "LodGroup" ||
         std::ranges::any_of(attributes, [](const FbxObject* a) { return a->subclass == "LodGroup"; });
}

class FbxImporter {
 public:
  explicit FbxImporter(const FbxDocument& document)
      : document_(document), file_(document.file(), document.target(), document.without_takes()) {}

  Model run() {
    const aiNode& root = *file_.contents().mRootNode;
    const Track on = Track::constant(Double3(1));
    add_children(document_.root(), root, append(model_.nodes, still_fbx_node(root, kNone)), on, true);
    for (const auto& [source, light] : aimed_lights_) follow_target(*source, model_.lights[light].node);
    for (const auto& [source, camera] : aimed_cameras_) follow_target(*source, model_.cameras[camera].node);
    return std::move(model_);
  }

 private:
  // `is_wanted` is false within a coarse level of detail.
  void add_children(const FbxObject& parent, const aiNode& counterpart, int node, const Track& visible,
                    bool is_wanted) {
    const std::vector<const FbxObject*> children = fbx_children(parent);
    if (children.size() != counterpart.mNumChildren) parent.fail("one of its children is damaged");
    const bool has_levels = is_fbx_lod_group(parent);
    for (size_t i = 0; i < children.size(); ++i) {
      const FbxObject& child = *children[i];
      // A group hides and shows its own levels, so their visibility only tells where the artist's camera stood.
      add_model(child, FbxChain(child, *counterpart.mChildren[i]), node,
                has_levels ? visible : visibility(child, visible), is_wanted && (!has_levels || i == 0));
    }
  }

  Track visibility(const FbxObject& source, const Track& of_parent) const {
    const Track own = switch_of(read_fbx_track(document_, source, "Visibility", {source.number("Visibility", 1)}));
    // Blender hides objects one by one.
    const bool inherits = source.flag("Visibility Inheritance", true) && !document_.is_from_blender();
    return inherits ? both_switches(own, of_parent) : own;
  }

  void add_model(const FbxObject& source, const FbxChain& chain, int parent, const Track& visible, bool is_wanted) {
    const FbxPlace place = place_fbx_model(document_, source, chain, parent, model_);
    nodes_.emplace(&source, place.of_children);
    const FbxObject* layer = source.first_destination("CollectionExclusive");
    const bool is_shown = is_wanted && is_ever_on(visible) && source.flag("Show", true) &&
                          (layer == nullptr || layer->flag("Show", true));
    if (is_shown && chain.named->mNumMeshes > 0) {
      // A mesh that comes and goes is scaled to nothing while it is hidden.
      add_meshes(
          source, *chain.named,
          visible.varies() ? append(model_.nodes, {.parent = place.of_contents, .scale = visible}) : place.of_contents);
    }
    add_children(source, *chain.last, place.of_children, visible, is_wanted);
    for (const FbxObject* attribute : source.sources_of("NodeAttribute")) {
      if (attribute->subclass == "Light" && is_shown) add_light(source, *attribute, place.of_contents, visible);
      if (attribute->subclass == "Camera") add_camera(source, *attribute, place.of_contents);
    }
  }

  // Models that share a geometry each have their own materials, so the mesh's material in Assimp is of no use.
  void add_meshes(const FbxObject& source, const aiNode& counterpart, int node) {
    std::vector<std::pair<const FbxObject*, double>> slots;
    for (const FbxObject* geometry : source.sources_of("Geometry")) {
      if (geometry->subclass != "Mesh" && geometry->subclass != "Line") continue;
      const auto [entry, is_new] = slots_.try_emplace(geometry);
      if (is_new) entry->second = fbx_material_slots(*geometry);
      for (const double slot : entry->second) slots.emplace_back(geometry, slot);
    }
    if (slots.size() != counterpart.mNumMeshes) {
      document_.warn(fmt::format("the materials of \"{}\" could not be matched to its faces", source.name));
      slots.resize(counterpart.mNumMeshes);
    }
    const std::vector<const FbxObject*> materials = source.sources_of("Material");
    for (size_t i = 0; i < slots.size(); ++i) {
      const int mesh = file_.mesh(counterpart.mMeshes[i]);
      if (mesh == kNone) continue;
      const auto [geometry, slot] = slots[i];
      const bool is_defined = slot >= 0 && slot < static_cast<double>(materials.size());
      if (slot > 0 && !is_defined && document_.target().needs_materials)
        document_.warn(fmt::format("\"{}\" has faces whose material is not defined, so they are grey", source.name));
      model_.instances.push_back(
          {mesh, material(is_defined ? materials[static_cast<size_t>(slot)] : nullptr, geometry, mesh), node});
    }
  }

  int material(const FbxObject* source, const FbxObject* geometry, int mesh) {
    if (!document_.target().needs_materials) return kNone;
    Scene& scene = document_.target().scene;
    const auto [entry, is_new] =
        materials_.try_emplace({source, source == nullptr && !scene.meshes[mesh].colors.empty()});
    if (is_new) {
      entry->second = append(scene.materials, source == nullptr ? plain_material(scene.meshes[mesh])
                                                                : convert_fbx_material(document_, *source, geometry));
    }
    return entry->second;
  }

  int add_viewpoint(int parent, const Double3& direction, const Double3& up) {
    return append(model_.nodes, {.parent = parent, .rotation = Track::constant(aim(direction, up))});
  }

  void add_light(const FbxObject& source, const FbxObject& attribute, int parent, const Track& visible) {
    const int node = add_viewpoint(parent, {0, -1, 0}, {0, 0, -1});
    std::optional<SceneLight> light =
        read_fbx_light(document_, attribute, source.name, world_from_model_node(model_, node, 0), visible);
    if (!light) return;
    light->node = node;
    aimed_lights_.emplace_back(&source, append(model_.lights, std::move(*light)));
  }

  void add_camera(const FbxObject& source, const FbxObject& attribute, int parent) {
    SceneCamera camera = read_fbx_camera(document_, attribute);
    camera.node = add_viewpoint(parent, {1, 0, 0}, {0, 1, 0});
    camera.name = source.name;
    aimed_cameras_.emplace_back(&source, append(model_.cameras, std::move(camera)));
  }

  // A target may come later in the file than the light or camera that faces it.
  void follow_target(const FbxObject& source, int& node) {
    const auto linked = [&](const char* property) {
      const std::vector<const FbxObject*> models = source.sources_of("Model", property);
      const auto found = models.empty() ? nodes_.end() : nodes_.find(models[0]);
      return found == nodes_.end() ? kNone : found->second;
    };
    if (const int target = linked("LookAtProperty"); target != kNone)
      node = aim_model_node(model_, node, target, linked("UpVectorProperty"), source.name);
  }

  const FbxDocument& document_;
  AssimpFile file_;
  Model model_;
  std::map<const FbxObject*, int> nodes_;
  std::map<const FbxObject*, std::vector<double>> slots_;
  std::map<std::pair<const FbxObject*, bool>, int> materials_;  // The flag marks the plain material of coloured meshes.
  std::vector<std::pair<const FbxObject*, int>> aimed_lights_, aimed_cameras_;
};

}  // namespace

Model import_fbx(const Path& file, const ImportTarget& target) {
  try {
    const FbxDocument document(file, target);
    size_t visits_left = 16 * document.object_count();
    check_fbx_hierarchy(document.root(), 0, visits_left);
    return FbxImporter(document).run();
  } catch (const FbxError& error) {
    throw InputError(fmt::format("{}: cannot be read: {}", file.string(), error.what()));
  }
}

}  // namespace lightproof::internal
