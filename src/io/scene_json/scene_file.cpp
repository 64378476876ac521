#include "io/scene_json/scene_file.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "io/scene_json/light_edits.h"
#include "io/scene_json/scene_cameras.h"
#include "io/scene_json/scene_lights.h"
#include "io/scene_json/scene_objects.h"
#include "io/scene_json/scene_placement.h"
#include "scene/pose.h"

namespace lightproof::internal {
namespace {

Sky read_sky(const JsonValue& entry, Scene& scene, TextureLibrary& textures) {
  entry.allow_keys({"color", "intensity", "texture", "rotation", "group"});
  Sky sky{.radiance = entry["color"].color(kNotNegative, Rgb(1)) * entry["intensity"].real(kNotNegative, 1),
          .rotation_turns = fraction(entry["rotation"].real({}, 0) / 360),
          .group = read_light_group(entry["group"], scene)};
  if (const JsonValue texture = entry["texture"]) {
    const Path path = texture.path();
    sky.texture = texture.blaming([&] { return textures.load_radiance(path); });
  }
  return sky;
}

Fog read_fog(const JsonValue& entry) {
  entry.allow_keys({"density", "albedo", "anisotropy", "distance"});
  return {entry["density"].real({0, 1e6}), entry["albedo"].color(kUnitInterval, Rgb(1)),
          entry["anisotropy"].real({-0.99, 0.99}, 0), entry["distance"].real({1e-3, 1e6}, Fog().distance_m)};
}

Editor read_editor(const JsonValue& entry) {
  const std::string name = entry.choice({"unreal", "blender", "none"});
  if (name == "unreal") return Editor::kUnreal;
  return name == "blender" ? Editor::kBlender : Editor::kUnknown;
}

bool has_axes(const Transform& transform) {
  return length(cross(normalize(transform.y), normalize(transform.z))) > 1e-6;
}

void check_has_axes(const Transform& transform, const Path& file, const std::string& what) {
  if (has_axes(transform)) return;
  throw InputError(
      fmt::format("{}: {} faces no way, because a node above it has a scale of zero", file.string(), what));
}

// Fills in what the files left open.
void complete(Scene& scene, const Path& file, std::optional<Int2> own_size, std::optional<Int2> size) {
  if (own_size) {
    scene.size = *own_size;
  } else if (!scene.cameras.empty() && scene.cameras.front().aspect > 0) {
    constexpr double kLongSide = 1280;
    const double aspect = clamp(scene.cameras.front().aspect, 0.05, 20.0);
    scene.size = {static_cast<int>(std::lround(kLongSide * min(aspect, 1.0))),
                  static_cast<int>(std::lround(kLongSide / max(aspect, 1.0)))};
  }
  scene.own_size = std::exchange(scene.size, size.value_or(scene.size));
  if (scene.cameras.empty()) {
    add_framing_camera(scene);
    scene.warnings.insert("the scene has no camera, so one was placed to frame it");
  }
  const std::vector<Transform> world = world_from_nodes(scene, 0);
  check_has_axes(world[scene.cameras.front().node], file, "the camera");
  // A model may hide a camera by scaling it to nothing.
  std::erase_if(scene.cameras, [&](const SceneCamera& camera) { return !has_axes(world[camera.node]); });
  for (size_t i = 0; i < scene.lights.size(); ++i) {
    SceneLight& light = scene.lights[i];
    if (light.name.empty()) light.name = fmt::format("light {}", i);
    check_has_axes(world[light.node], file, light.name);
  }
  if (scene.instances.empty()) scene.warnings.insert("the scene has no surfaces");
  if (scene.lights.empty() && !scene.has_sky() && !scene.has_emissive_meshes()) {
    scene.warnings.insert("the scene has no light, sky or emissive surface, so its image is black");
  }
}

}  // namespace

Scene parse_scene(const Path& file, std::string text, std::optional<Int2> size, std::map<std::string, Mesh> shapes,
                  const std::string& camera) {
  const JsonValue root = JsonValue::parse(file, text);
  if (root["version"].integer(1, std::numeric_limits<int>::max(), 1) > kSceneFormatVersion) {
    root["version"].fail(fmt::format("this program reads scene files up to version {}", kSceneFormatVersion));
  }
  root.allow_keys({"$schema", "version", "description", "size", "ev100", "camera", "cameras", "materials", "objects",
                   "lights", "light_edits", "sky", "fog", "translucency", "editor"});
  root["description"].text("");

  Scene scene{.file = file, .text = shapes.empty() ? std::move(text) : ""};
  scene.files.insert(file);
  std::optional<Int2> own_size;
  if (root["size"]) {
    root["size"].numbers(2);
    const std::vector<JsonValue> sides = root["size"].items();
    own_size = {sides[0].integer(1, kMaxImageSide), sides[1].integer(1, kMaxImageSide)};
  }
  if (root["ev100"]) scene.ev100 = root["ev100"].number({-60, 60});
  read_cameras(root, scene);

  if (root["fog"]) scene.fog = read_fog(root["fog"]);
  scene.has_translucency = root["translucency"].boolean(false);

  TextureLibrary textures(scene);
  ObjectReader objects(root["materials"], std::move(shapes), scene, textures);
  // Lights are read first, so that their mistakes are found before any large model is read.
  LightReader lights(scene, textures);
  for (const JsonValue& entry : root["lights"].items()) lights.add(entry);
  for (const JsonValue& entry : root["objects"].items()) objects.add(entry);
  // The key overrules what the models say of themselves.
  if (root["editor"]) scene.editor = read_editor(root["editor"]);
  if (root["sky"]) scene.sky = read_sky(root["sky"], scene, textures);
  if (camera.empty() && root["camera"].is_text()) {
    root["camera"].blaming([&] { choose_camera(root["camera"].text(), scene); });
  } else {
    choose_camera(camera, scene);
  }
  textures.load_requested();
  complete(scene, file, own_size, size);
  apply_light_edits(root["light_edits"], scene);
  return scene;
}

Scene load_scene(const Path& file, std::optional<Int2> size, const std::string& camera) {
  if (extension_of(file) == ".json") return parse_scene(file, read_text(file), size, {}, camera);
  Scene scene{.file = file,
              .text = nlohmann::json{{"objects", {{{"file", file.filename().string()}}}}}.dump(
                  -1, ' ', false, nlohmann::json::error_handler_t::replace)};
  TextureLibrary textures(scene);
  const Model model = import_model(file, {scene, textures});
  place_model(model, {.clips = play_default_clips(model, file, scene)}, scene);
  choose_camera(camera, scene);
  textures.load_requested();
  complete(scene, file, {}, size);
  return scene;
}

}  // namespace lightproof::internal
