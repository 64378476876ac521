#include "io/gltf/gltf_import.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/gltf/gltf_accessor.h"
#include "io/gltf/gltf_animation.h"
#include "io/gltf/gltf_material.h"
#include "io/gltf/gltf_mesh.h"

namespace lightproof::internal {
namespace {

// An extension is known if it is rendered, or if it has no bearing on the image.
bool is_known(const std::string& extension) {
  static const std::set<std::string> known{"EXT_mesh_gpu_instancing",
                                           "EXT_meshopt_compression",
                                           "EXT_texture_webp",
                                           "KHR_animation_pointer",
                                           "KHR_draco_mesh_compression",
                                           "KHR_lights_punctual",
                                           "KHR_materials_clearcoat",
                                           "KHR_materials_diffuse_transmission",
                                           "KHR_materials_emissive_strength",
                                           "KHR_materials_ior",
                                           "KHR_materials_pbrSpecularGlossiness",
                                           "KHR_materials_specular",
                                           "KHR_materials_transmission",
                                           "KHR_materials_unlit",
                                           "KHR_materials_volume",
                                           "KHR_mesh_quantization",
                                           "KHR_meshopt_compression",
                                           "KHR_node_visibility",
                                           "KHR_texture_basisu",
                                           "KHR_texture_transform",
                                           "KHR_xmp_json_ld"};
  return known.contains(extension);
}

template <class Numbers>
Transform from_columns(const Numbers& m) {
  return {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

Editor editor_named_by(const JsonValue& generator) {
  const std::string text = generator.is_text() ? generator.text() : "";
  if (text.find("Unreal") != std::string::npos) return Editor::kUnreal;
  return text.find("Blender") != std::string::npos ? Editor::kBlender : Editor::kUnknown;
}

KeyValue read_key_value(const JsonValue& value, size_t count) {
  KeyValue result{};
  std::ranges::copy(value.numbers(count), result.begin());
  return result;
}

Node read_transform(const JsonValue& source, int parent) {
  Node node{.parent = parent, .name = source["name"].text("")};
  if (source["matrix"]) node.fixed = from_columns(source["matrix"].numbers(16));
  if (source["translation"]) node.translation = Track::constant(read_key_value(source["translation"], 3));
  if (source["scale"]) node.scale = Track::constant(read_key_value(source["scale"], 3));
  if (source["rotation"]) {
    node.rotation = Track::constant(read_key_value(source["rotation"], 4));
    if (node.rotation.values[0] == KeyValue{}) source["rotation"].fail("is a quaternion, so it cannot be zero");
  }
  return node;
}

// The intensity and the colour are tracks, so that a clip can replace either.
SceneLight read_light(const JsonValue& source, bool is_from_unreal) {
  SceneLight result{.light = {.intensity = Rgb(1)},
                    .dimmer = Track::constant(KeyValue{source["intensity"].real(kNotNegative, 1)}),
                    .tint = Track::constant(source["color"].vector(kNotNegative, Double3(1)))};
  const std::string type = source["type"].choice({"point", "spot", "directional"});
  const double range_m = source["range"].number(kNotNegative, 0);
  if (type == "directional") result.light.shape = LightShape::kDirectional;
  if (type != "directional" && range_m > 0) {
    result.light.inverse_range_squared = static_cast<float>(1 / square(range_m));
    // Unreal's exporter writes the attenuation radius as the range, and the game's own window is then the truth.
    result.light.has_plain_window = !is_from_unreal;
  }
  if (type == "spot") {
    const double outer = source["spot"]["outerConeAngle"].number({0, std::numbers::pi, true}, std::numbers::pi / 4);
    const double inner = source["spot"]["innerConeAngle"].number(kNotNegative, 0);
    result.light.set_cone(inner, outer);
    result.inner_angle = Track::constant(KeyValue{inner});
    result.outer_angle = Track::constant(KeyValue{outer});
  }
  return result;
}

SceneCamera read_camera(const JsonValue& source, int node) {
  if (source["type"].choice({"perspective", "orthographic"}) == "perspective") {
    return {.node = node,
            .fov_y_degrees = min(degrees(source["perspective"]["yfov"].number(kPositive)), 179.9),
            .aspect = source["perspective"]["aspectRatio"].number(kNotNegative, 0)};
  }
  const JsonValue half_height_m = source["orthographic"]["ymag"];
  if (half_height_m.number() == 0) half_height_m.fail("cannot be zero");
  return {.node = node,
          .orthographic_height_m = 2 * abs(half_height_m.number()),
          .aspect = abs(source["orthographic"]["xmag"].number() / half_height_m.number())};
}

class GltfImporter {
 public:
  GltfImporter(const Path& path, const ImportTarget& target)
      : target_(target), document_(path, target.scene), root_(document_.root()) {}

  Model run() {
    for (const JsonValue& name : root_["extensionsUsed"].items()) {
      if (!is_known(name.text())) document_.warn_not_rendered(name.text() + " is");
    }
    model_.editor = editor_named_by(root_["asset"]["generator"]);
    add_roots();
    // A skin's joints may come after its mesh in the hierarchy.
    for (const auto& [source, index] : with_meshes_) add_mesh(source, index);
    model_.clips = read_gltf_clips(document_, targets_);
    for (const auto& [order, camera] : cameras_) model_.cameras.push_back(camera);
    return std::move(model_);
  }

 private:
  // A file without scenes is a library of nodes, and all of them are taken.
  void add_roots() {
    if (const JsonValue scenes = root_["scenes"]; scenes.size() > 0) {
      for (const JsonValue& index : (root_["scene"] ? scenes[root_["scene"]] : scenes.items().front())["nodes"].items())
        add_node(root_["nodes"][index], index_of(index), kNone, 0, true);
      return;
    }
    const std::vector<JsonValue> nodes = root_["nodes"].items();
    std::set<int> children;
    for (const JsonValue& node : nodes) {
      for (const JsonValue& child : node["children"].items()) children.insert(index_of(child));
    }
    for (int index = 0; index < std::ssize(nodes); ++index) {
      if (!children.contains(index)) add_node(nodes[index], index, kNone, 0, true);
    }
  }

  void add_node(const JsonValue& source, int index, int parent, int depth, bool is_visible) {
    if (depth > kMaxNesting) source.fail(fmt::format("nodes nest deeper than the limit of {}", kMaxNesting));
    const int node = append(model_.nodes, read_transform(source, parent));
    if (!targets_.nodes.emplace(index, node).second) source.fail("this node is in the hierarchy twice");
    is_visible = is_visible && source["extensions"]["KHR_node_visibility"]["visible"].boolean(true);

    if (const JsonValue light = source["extensions"]["KHR_lights_punctual"]["light"]; light && is_visible) {
      const JsonValue definition = root_["extensions"]["KHR_lights_punctual"]["lights"][light];
      SceneLight placed = read_light(definition, model_.editor == Editor::kUnreal);
      placed.name = source["name"].text(definition["name"].text(""));
      placed.node = node;
      targets_.lights.emplace(index_of(light), append(model_.lights, std::move(placed)));
    }
    if (source["camera"]) {
      const JsonValue definition = root_["cameras"][source["camera"]];
      SceneCamera camera = read_camera(definition, node);
      camera.name = source["name"].text(definition["name"].text(""));
      cameras_.emplace(index_of(source["camera"]), std::move(camera));
    }
    if (source["mesh"] && is_visible) with_meshes_.emplace_back(source, index);
    for (const JsonValue& child : source["children"].items())
      add_node(root_["nodes"][child], index_of(child), node, depth + 1, is_visible);
  }

  // Returns the nodes that place a node's mesh: the node itself, or a new one for each of its GPU instances.
  std::vector<int> mesh_places(const JsonValue& source, int node) {
    const JsonValue attributes = source["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    std::vector<int> places;
    for (const auto& [name, track] :
         {std::pair{"TRANSLATION", &Node::translation}, {"ROTATION", &Node::rotation}, {"SCALE", &Node::scale}}) {
      if (!attributes[name]) continue;
      const Accessor accessor(document_, attributes[name], {track == &Node::rotation ? "VEC4" : "VEC3"});
      if (model_.nodes.size() + accessor.count() > size_t{3} * kMaxInstances || accessor.count() > kMaxInstances)
        attributes[name].fail(fmt::format("exceeds the limit of {} instances", kMaxInstances));
      if (!places.empty() && places.size() != accessor.count()) attributes.fail("differ in their numbers of instances");
      size_t i = 0;
      for (const auto& [x, y, z, w] : accessor.read<std::array<float, 4>>()) {
        if (i == places.size()) places.push_back(append(model_.nodes, {.parent = node}));
        model_.nodes[places[i++]].*track = Track::constant(KeyValue{x, y, z, w});
      }
    }
    return places.empty() ? std::vector{node} : places;
  }

  int material(const JsonValue& index) {
    if (!target_.needs_materials) return kNone;
    const auto [entry, is_new] = materials_.try_emplace(index ? index_of(index) : kNone);
    if (is_new) {
      const JsonValue source = index ? root_["materials"][index] : index;
      entry->second = append(target_.scene.materials, read_gltf_material(source, document_, target_.textures));
    }
    return entry->second;
  }

  // Returns the instances of a mesh's primitives, with no place yet.
  const std::vector<Instance>& primitives(const JsonValue& index, bool is_skinned) {
    const auto [entry, is_new] = primitives_.try_emplace({index_of(index), is_skinned});
    if (!is_new) return entry->second;
    for (const JsonValue& primitive : root_["meshes"][index]["primitives"].items()) {
      Mesh mesh = read_gltf_primitive(primitive, document_, is_skinned);
      if (!mesh.triangles.empty())
        entry->second.push_back({append(target_.scene.meshes, std::move(mesh)), material(primitive["material"])});
    }
    return entry->second;
  }

  // Returns the place of the skin's first joint among the model's.
  int skin(const JsonValue& index) {
    const auto [entry, is_new] = skins_.try_emplace(index_of(index), static_cast<int>(model_.joints.size()));
    if (!is_new) return entry->second;
    const JsonValue source = root_["skins"][index];
    const std::vector<JsonValue> joints = source["joints"].items();
    std::vector<std::array<float, 16>> inverse_binds;
    if (const JsonValue matrices = source["inverseBindMatrices"]) {
      inverse_binds = Accessor(document_, matrices, {"MAT4"}).read<std::array<float, 16>>();
      if (inverse_binds.size() < joints.size()) matrices.fail("are fewer than the joints");
    }
    for (size_t i = 0; i < joints.size(); ++i) {
      const auto node = targets_.nodes.find(index_of(joints[i]));
      if (node == targets_.nodes.end()) joints[i].fail("this joint is not in the scene");
      model_.joints.push_back({node->second, inverse_binds.empty() ? Transform() : from_columns(inverse_binds[i])});
    }
    return entry->second;
  }

  // Returns the place of the node's first morph weight among the model's.
  int morph_weights(const JsonValue& source, int index, int count) {
    const auto [entry, is_new] =
        targets_.weights.try_emplace(index, static_cast<int>(model_.morph_weights.size()), count);
    if (entry->second.count != count) source["mesh"].fail("its primitives differ in their numbers of morph targets");
    if (!is_new) return entry->second.first;
    std::vector<JsonValue> stated = (source["weights"] ? source : root_["meshes"][source["mesh"]])["weights"].items();
    for (int i = 0; i < count; ++i)
      model_.morph_weights.push_back(Track::constant(KeyValue{i < std::ssize(stated) ? stated[i].number() : 0}));
    return entry->second.first;
  }

  void add_mesh(const JsonValue& source, int index) {
    const std::vector<int> places = mesh_places(source, targets_.nodes.at(index));
    for (Instance instance : primitives(source["mesh"], static_cast<bool>(source["skin"]))) {
      const Deformation& shape = target_.scene.meshes[instance.mesh].deformation;
      if (shape.target_count > 0) instance.first_weight = morph_weights(source, index, shape.target_count);
      if (!shape.influences.empty()) {
        instance.first_joint = skin(source["skin"]);
        if (shape.joint_bounds.back().first >= root_["skins"][source["skin"]]["joints"].size())
          source["skin"].fail("has fewer joints than the mesh uses");
      }
      if (model_.instances.size() + places.size() > kMaxInstances)
        source.fail(fmt::format("exceeds the limit of {} instances", kMaxInstances));
      for (const int place : places) {
        instance.node = place;
        if (shape.influences.empty() && shape.target_count > 0) instance.first_joint = append(model_.joints, {place});
        model_.instances.push_back(instance);
      }
    }
  }

  ImportTarget target_;
  GltfDocument document_;
  JsonValue root_;
  Model model_;
  GltfTargets targets_;
  std::vector<std::pair<JsonValue, int>> with_meshes_;  // These are nodes, each with its index in the file.
  std::map<int, int> materials_, skins_;                // These map the file's indices to ours.
  std::map<std::pair<int, bool>, std::vector<Instance>> primitives_;
  std::multimap<int, SceneCamera> cameras_;
};

}  // namespace

Model import_gltf(const Path& file, const ImportTarget& target) { return GltfImporter(file, target).run(); }

}  // namespace lightproof::internal
