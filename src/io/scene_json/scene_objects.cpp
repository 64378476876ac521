#include "io/scene_json/scene_objects.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/assert.h"
#include "io/proxy.h"
#include "io/scene_json/node_rules.h"
#include "io/scene_json/scene_placement.h"
#include "scene/shapes.h"

namespace lightproof::internal {
namespace {

void read_textures(const JsonValue& entry, TextureLibrary& textures, Material& material) {
  const std::vector<double> repeats =
      entry["texture_repeat"] ? entry["texture_repeat"].numbers(2) : std::vector<double>{1, 1};
  // A texture multiplies its parameter, so the parameter defaults to 1 when there is a texture.
  const auto bind = [&](const std::string& name, Slot slot, Encoding encoding) {
    const JsonValue path = entry[name + "_texture"];
    if (!path) return false;
    material[slot] = {.texture = textures.request({path.path(), {}, path.place()}, encoding),
                      .u_axis = {static_cast<float>(repeats[0]), 0},
                      .v_axis = {0, static_cast<float>(repeats[1])}};
    return !entry[name];
  };
  if (bind("base_color", Slot::kBaseColor, Encoding::kSrgb)) material.base_color = Rgb(1);
  if (bind("emission", Slot::kEmission, Encoding::kSrgb)) material.emission = Rgb(1);
  if (bind("roughness", Slot::kRoughness, Encoding::kLinear)) material.roughness = 1;
  if (bind("metallic", Slot::kMetallic, Encoding::kLinear)) material.metallic = 1;
  bind("normal", Slot::kNormal, Encoding::kLinear);
  bind("opacity", Slot::kOpacity, Encoding::kLinear);
  material[Slot::kOpacity].channel = kAlphaOrGrey;
}

Material read_material(const JsonValue& entry, TextureLibrary& textures) {
  entry.allow_keys({"base_color",
                    "roughness",
                    "metallic",
                    "specular",
                    "emission",
                    "opacity",
                    "alpha_cutoff",
                    "transmission",
                    "ior",
                    "thin",
                    "clear_coat",
                    "clear_coat_roughness",
                    "subsurface",
                    "subsurface_color",
                    "base_color_texture",
                    "roughness_texture",
                    "metallic_texture",
                    "emission_texture",
                    "normal_texture",
                    "opacity_texture",
                    "texture_repeat"});
  const float transmission = entry["transmission"].real(kUnitInterval, 0);
  Material material{.base_color = entry["base_color"].color(kUnitInterval, Rgb(transmission > 0 ? 1 : 0.5f)),
                    .metallic = entry["metallic"].real(kUnitInterval, 0),
                    .roughness = entry["roughness"].real(kUnitInterval, 0.5),
                    .emission = entry["emission"].color(kNotNegative, {}),
                    .opacity = entry["opacity"].real(kUnitInterval, 1),
                    .alpha_cutoff = entry["alpha_cutoff"].real(kUnitInterval, 0.5),
                    .transmission = transmission,
                    .ior = entry["ior"].real({1.001, 10}, 1.5),
                    .coat = entry["clear_coat"].real(kUnitInterval, 0),
                    .coat_roughness = entry["clear_coat_roughness"].real(kUnitInterval, 0),
                    .subsurface = entry["subsurface"].real(kUnitInterval, 0),
                    .refracts = !entry["thin"].boolean(false)};
  material.subsurface_color = entry["subsurface_color"].color(kUnitInterval, material.base_color);
  material.set_specular(entry["specular"].real({0, 12.5}, 0.5));
  if (material.opacity < 1 || entry["opacity_texture"]) {
    material.alpha_mode = entry["alpha_cutoff"] ? AlphaMode::kMask : AlphaMode::kBlend;
  }
  read_textures(entry, textures, material);
  return material;
}

KeyValue read_scale(const JsonValue& value) {
  const Double3 scale = value.is_number() ? Double3(value.number()) : value.vector();
  if (min_component(abs(scale)) == 0) value.fail("cannot be zero");
  return {scale.x, scale.y, scale.z, 0};
}

}  // namespace

ObjectReader::ObjectReader(const JsonValue& materials, std::map<std::string, Mesh> own_shapes, Scene& scene,
                           TextureLibrary& textures)
    : scene_(&scene), textures_(&textures), material_names_(materials.keys()), own_shapes_(std::move(own_shapes)) {
  LP_ASSERT(std::ranges::is_sorted(material_names_));
  for (const std::string& name : material_names_) scene.materials.push_back(read_material(materials[name], textures));
}

const Model& ObjectReader::shape(const JsonValue& name) {
  static const std::map<std::string, Mesh (*)()> makers{
      {"plane", make_plane}, {"box", make_box}, {"sphere", make_sphere}, {"cylinder", make_cylinder}};
  const auto [entry, is_new] = shapes_.try_emplace(name.text());
  if (is_new) {
    if (!own_shapes_.contains(entry->first)) {
      std::vector<std::string> names{"plane", "box", "sphere", "cylinder"};
      for (const auto& [own_name, mesh] : own_shapes_) names.push_back(own_name);
      name.choice(names);
    }
    const auto own = own_shapes_.find(entry->first);
    Mesh mesh = own != own_shapes_.end() ? std::move(own->second) : makers.at(entry->first)();
    entry->second.instances = {{append(scene_->meshes, std::move(mesh)), append(scene_->materials, {}), kNone}};
  }
  return entry->second;
}

const Model& ObjectReader::file(const JsonValue& path, bool needs_materials) {
  const auto [entry, is_new] = files_.try_emplace({path.path(), needs_materials});
  if (is_new)
    entry->second = path.blaming([&] { return import_model(path.path(), {*scene_, *textures_, needs_materials}); });
  return entry->second;
}

const Model& ObjectReader::proxy(const JsonValue& entry, const Model& model) {
  if (!entry["proxy"].is_number()) return file(entry["proxy"], !entry["material"]);
  const auto [found, is_new] = simplified_.try_emplace({&model, entry["proxy"].number({0, 1, true})});
  if (is_new) found->second = simplify_model(model, found->first.second, *scene_);
  return found->second;
}

SurfaceRules ObjectReader::read_rules(const JsonValue& entry, SurfaceRules rules) const {
  if (const JsonValue name = entry["material"]) {
    // The names are sorted, and only a miss needs the linear search that suggests another.
    const auto found = std::ranges::lower_bound(material_names_, name.text());
    if (found == material_names_.end() || *found != name.text()) name.choice(material_names_);
    rules.material = static_cast<int>(found - material_names_.begin());
  }
  if (entry["channels"]) rules.channels = read_channels(entry["channels"]);
  rules.casts_shadows = entry["cast_shadows"].boolean(rules.casts_shadows);
  rules.is_hidden = entry["hidden"].boolean(rules.is_hidden);
  return rules;
}

std::vector<const Clip*> ObjectReader::read_clips(const JsonValue& entry, const Model& model) const {
  if (!entry["clip"])
    return model.clips.empty() ? std::vector<const Clip*>() : play_default_clips(model, entry["file"].path(), *scene_);
  if (model.clips.empty()) entry["clip"].fail("the model has no named animation");
  std::vector<std::string> names(model.clips.size());
  std::ranges::transform(model.clips, names.begin(), &Clip::name);
  return {&*std::ranges::find(model.clips, entry["clip"].choice(names), &Clip::name)};
}

void ObjectReader::add(const JsonValue& entry) {
  entry.allow_keys({"name", "file", "shape", "material", "position", "rotation", "scale", "proxy", "ray_tracing",
                    "channels", "lights", "keyframes", "array", "cast_shadows", "hidden", "nodes", "clip"});
  check_keyframes(entry, {"position", "rotation", "scale"});
  entry["name"].text("");
  if (static_cast<bool>(entry["file"]) == static_cast<bool>(entry["shape"]))
    entry.fail("needs either \"file\" or \"shape\"");
  Placement placement{.rules = read_rules(entry, {}), .has_lights = entry["lights"].boolean(true)};
  const Node node{.translation = read_vector_track(entry, "position"),
                  .euler_degrees = read_vector_track(entry, "rotation"),
                  .scale = read_track(entry, "scale", read_scale)};
  const std::vector<Double3> offsets = read_array_offsets(entry["array"], kMaxInstances);
  const Model& model = entry["shape"] ? shape(entry["shape"]) : file(entry["file"], !entry["material"]);
  placement.node_rules =
      read_node_rules(entry["nodes"], model, placement.rules, std::bind_front(&ObjectReader::read_rules, this));
  placement.clips = read_clips(entry, model);

  const bool traced = entry["ray_tracing"].boolean(true);
  const Model* stand_in = entry["proxy"] && traced ? &proxy(entry, model) : nullptr;
  if (stand_in != nullptr || !traced) placement.role = Role::kSurfaceOnly;
  // A simplified model has the nodes and clips of its original. A proxy from a file has its own.
  Placement of_proxy = placement;
  of_proxy.role = Role::kProxy;
  if (stand_in != nullptr && !entry["proxy"].is_number()) {
    of_proxy.node_rules.clear();
    const auto namesake = std::ranges::find(stand_in->clips, entry["clip"].text(""), &Clip::name);
    of_proxy.clips = namesake != stand_in->clips.end() ? std::vector{&*namesake} : default_clips(stand_in->clips);
  }
  for (const Double3& offset : offsets) {
    placement.parent_node = of_proxy.parent_node = append_moved(*scene_, node, offset);
    entry.blaming([&] {
      place_model(model, placement, *scene_);
      if (stand_in != nullptr) place_model(*stand_in, of_proxy, *scene_);
    });
  }
}

}  // namespace lightproof::internal
