#include "io/gltf/gltf_import.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/assimp/assimp_file.h"
#include "io/gltf/gltf_material.h"

namespace lightproof::internal {
namespace {

constexpr int kMaxIndex = std::numeric_limits<int>::max();

bool is_rendered(const std::string& extension) {
  static const std::set<std::string> rendered{"EXT_mesh_gpu_instancing",
                                              "EXT_texture_webp",
                                              "KHR_draco_mesh_compression",
                                              "KHR_lights_punctual",
                                              "KHR_materials_clearcoat",
                                              "KHR_materials_diffuse_transmission",
                                              "KHR_materials_emissive_strength",
                                              "KHR_materials_ior",
                                              "KHR_materials_specular",
                                              "KHR_materials_transmission",
                                              "KHR_materials_volume",
                                              "KHR_texture_transform"};
  return rendered.contains(extension);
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
  Node node{.parent = parent};
  if (source["matrix"]) {
    const std::vector<double> m = source["matrix"].numbers(16);
    node.fixed = {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
  }
  if (source["translation"]) node.translation = Track::constant(read_key_value(source["translation"], 3));
  if (source["scale"]) node.scale = Track::constant(read_key_value(source["scale"], 3));
  if (source["rotation"]) {
    node.rotation = Track::constant(read_key_value(source["rotation"], 4));
    if (node.rotation.values[0] == KeyValue{}) source["rotation"].fail("is a quaternion, so it cannot be zero");
  }
  return node;
}

Light read_light(const JsonValue& source) {
  Light light{.intensity = source["color"].color(kNotNegative, Rgb(1)) * source["intensity"].real(kNotNegative, 1)};
  const std::string type = source["type"].choice({"point", "spot", "directional"});
  const double range_m = source["range"].number(kNotNegative, 0);
  if (type == "directional") light.shape = LightShape::kDirectional;
  if (type != "directional" && range_m > 0) light.inverse_range_squared = static_cast<float>(1 / square(range_m));
  if (type == "spot") {
    const double outer = source["spot"]["outerConeAngle"].number({0, std::numbers::pi, true}, std::numbers::pi / 4);
    set_cone(light, source["spot"]["innerConeAngle"].number(kNotNegative, 0), outer);
  }
  return light;
}

SceneCamera read_camera(const JsonValue& source, int node) {
  if (source["type"].choice({"perspective", "orthographic"}) == "perspective") {
    return {.node = node,
            .fov_y_degrees = degrees(source["perspective"]["yfov"].number({0, 3.14, true})),
            .aspect = source["perspective"]["aspectRatio"].number(kNotNegative, 0)};
  }
  const double half_height_m = source["orthographic"]["ymag"].number(kPositive);
  return {.node = node,
          .orthographic_height_m = 2 * half_height_m,
          .aspect = source["orthographic"]["xmag"].number(kPositive) / half_height_m};
}

class GltfImporter {
 public:
  GltfImporter(const Path& path, const ImportTarget& target)
      : path_(path), target_(target), document_(path), root_(document_.root()) {}

  Model run() {
    check_extensions();
    target_.scene.files.insert(path_);
    const JsonValue scenes = root_["scenes"];
    if (scenes.size() == 0) scenes.fail("the file has no scene");
    const std::vector<JsonValue> roots =
        (root_["scene"] ? scenes[root_["scene"]] : scenes.items().front())["nodes"].items();
    for (const JsonValue& index : roots) add_node(index, kNone, 0);
    for (const JsonValue& animation : root_["animations"].items()) add_animation(animation);

    // The hierarchy is known to be sound by now. Assimp's has the same shape, under a new root if there are several.
    if (root_["meshes"].size() > 0) {
      AssimpFile file(path_, target_);
      const aiNode& top = *file.contents().mRootNode;
      for (size_t i = 0; i < roots.size(); ++i) add_meshes(roots[i], roots.size() == 1 ? top : *top.mChildren[i], file);
    }
    for (const auto& [order, camera] : cameras_) model_.cameras.push_back(camera);
    model_.editor = editor_named_by(root_["asset"]["generator"]);
    return std::move(model_);
  }

 private:
  void warn(const std::string& feature) const {
    target_.scene.warnings.insert(fmt::format("{}: {} is not rendered", path_.filename().string(), feature));
  }

  void check_extensions() const {
    for (const JsonValue& name : root_["extensionsRequired"].items()) {
      if (!is_rendered(name.text()) && !name.text().starts_with("KHR_materials_")) {
        name.fail("the file cannot be read without " + name.text() + ", which is not supported; export it without");
      }
    }
    for (const JsonValue& name : root_["extensionsUsed"].items()) {
      if (!is_rendered(name.text())) warn(name.text());
    }
  }

  void add_node(const JsonValue& index, int parent, int depth) {
    const JsonValue source = root_["nodes"][index];
    if (depth > kMaxNesting) source.fail(fmt::format("nodes nest deeper than the limit of {}", kMaxNesting));
    const int node = append(model_.nodes, read_transform(source, parent));
    if (!nodes_.emplace(index.integer(0, kMaxIndex), node).second) index.fail("this node is in the hierarchy twice");

    if (const JsonValue light = source["extensions"]["KHR_lights_punctual"]["light"]) {
      const JsonValue definition = root_["extensions"]["KHR_lights_punctual"]["lights"][light];
      model_.lights.push_back({source["name"].text(definition["name"].text("")), node, read_light(definition)});
    }
    if (source["camera"]) {
      const JsonValue definition = root_["cameras"][source["camera"]];
      SceneCamera camera = read_camera(definition, node);
      camera.name = source["name"].text(definition["name"].text(""));
      cameras_.emplace(source["camera"].integer(0, kMaxIndex), std::move(camera));
    }
    for (const JsonValue& child : source["children"].items()) add_node(child, node, depth + 1);
  }

  // All of a file's animations play at once, from time 0. Where two drive one property, the first wins.
  void add_animation(const JsonValue& animation) {
    for (const JsonValue& channel : animation["channels"].items()) {
      const std::string property = channel["target"]["path"].text();
      const auto found = nodes_.find(channel["target"]["node"].integer(0, kMaxIndex, kNone));
      if (found == nodes_.end() || property == "weights") continue;
      channel["target"]["path"].choice({"translation", "rotation", "scale"});
      Node& node = model_.nodes[found->second];
      Track& track = property == "rotation" ? node.rotation : (property == "scale" ? node.scale : node.translation);
      if (!track.varies())
        track = read_track(animation["samplers"][channel["sampler"]], property == "rotation" ? 4 : 3);
    }
  }

  Track read_track(const JsonValue& sampler, size_t width) {
    Track track{.values = document_.read_accessor(sampler["output"], width)};
    for (const KeyValue& time : document_.read_accessor(sampler["input"], 1)) track.times_s.push_back(time[0]);
    const std::string kind = sampler["interpolation"].choice({"LINEAR", "STEP", "CUBICSPLINE"}, "LINEAR");
    if (kind != "LINEAR") track.interpolation = kind == "STEP" ? Interpolation::kStep : Interpolation::kCubic;
    if (!std::ranges::is_sorted(track.times_s)) sampler["input"].fail("its times do not rise");
    if (track.values.size() != track.times_s.size() * (kind == "CUBICSPLINE" ? 3 : 1)) {
      sampler["output"].fail("its values do not match the times in number");
    }
    return track;
  }

  // Returns the nodes that place a node's mesh: the node itself, or a new one for each of its GPU instances.
  std::vector<int> mesh_places(const JsonValue& source, int node) {
    const JsonValue attributes = source["extensions"]["EXT_mesh_gpu_instancing"]["attributes"];
    std::vector<int> places;
    for (const auto& [name, track] :
         {std::pair{"TRANSLATION", &Node::translation}, {"ROTATION", &Node::rotation}, {"SCALE", &Node::scale}}) {
      if (!attributes[name]) continue;
      const std::vector<KeyValue> values = document_.read_accessor(attributes[name], track == &Node::rotation ? 4 : 3);
      if (values.size() > kMaxInstances)
        attributes[name].fail(fmt::format("exceeds the limit of {} instances", kMaxInstances));
      if (!places.empty() && places.size() != values.size()) attributes.fail("differ in their numbers of instances");
      for (size_t i = 0; i < values.size(); ++i) {
        if (i == places.size()) places.push_back(append(model_.nodes, {.parent = node}));
        model_.nodes[places[i]].*track = Track::constant(values[i]);
      }
    }
    return places.empty() ? std::vector{node} : places;
  }

  int material(const JsonValue& index) {
    if (!target_.needs_materials) return kNone;
    const auto [entry, is_new] = materials_.try_emplace(index.integer(0, kMaxIndex, kNone));
    if (is_new) {
      const JsonValue source = index ? root_["materials"][index] : index;
      if (source["extensions"]["KHR_materials_volume"]["attenuationDistance"]) warn("absorption inside glass");
      entry->second = append(target_.scene.materials, read_gltf_material(source, document_, target_.textures));
    }
    return entry->second;
  }

  void add_meshes(const JsonValue& index, const aiNode& counterpart, AssimpFile& file) {
    const JsonValue source = root_["nodes"][index];
    const std::vector<JsonValue> children = source["children"].items();
    const std::vector<JsonValue> primitives =
        source["mesh"] ? root_["meshes"][source["mesh"]]["primitives"].items() : std::vector<JsonValue>();
    if (primitives.size() != counterpart.mNumMeshes || children.size() != counterpart.mNumChildren)
      source.fail("its mesh could not be read");
    const std::vector<int> places = mesh_places(source, nodes_.at(index.integer(0, kMaxIndex)));
    for (size_t i = 0; i < primitives.size(); ++i) {
      const int mesh = file.mesh(counterpart.mMeshes[i]);
      if (mesh == kNone) continue;
      // Assimp leaves alpha at zero for colours that have none.
      const JsonValue colors = primitives[i]["attributes"]["COLOR_0"];
      if (colors && root_["accessors"][colors]["type"].text() == "VEC3") {
        for (Float4& color : target_.scene.meshes[mesh].colors) color.w = 1;
      }
      const int surface = material(primitives[i]["material"]);
      for (const int place : places) model_.instances.push_back({mesh, surface, place});
    }
    for (size_t i = 0; i < children.size(); ++i) add_meshes(children[i], *counterpart.mChildren[i], file);
  }

  Path path_;
  ImportTarget target_;
  GltfDocument document_;
  JsonValue root_;
  Model model_;
  std::map<int, int> nodes_, materials_;  // These map the file's indices to ours.
  std::multimap<int, SceneCamera> cameras_;
};

}  // namespace

Model import_gltf(const Path& file, const ImportTarget& target) { return GltfImporter(file, target).run(); }

}  // namespace lightproof::internal
