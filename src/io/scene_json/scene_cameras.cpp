#include "io/scene_json/scene_cameras.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/scene_json/scene_placement.h"

namespace lightproof::internal {
namespace {

SceneCamera read_camera(const JsonValue& entry, Scene& scene) {
  entry.allow_keys({"name", "position", "look_at", "direction", "up", "fov_y", "orthographic_height", "keyframes"});
  check_keyframes(entry, {"position", "look_at", "direction", "up"});
  if (entry["fov_y"] && entry["orthographic_height"])
    entry["fov_y"].fail("cannot be given along with \"orthographic_height\"");
  const Node node = read_viewpoint(entry, {});
  if (node.translation.values.empty()) entry["position"].vector();
  return {.node = append(scene.nodes, node),
          .fov_y_degrees = entry["fov_y"].number({0, 179, true}, 45),
          .orthographic_height_m = entry["orthographic_height"].number(kPositive, 0),
          .name = entry["name"].text("")};
}

}  // namespace

void read_cameras(const JsonValue& root, Scene& scene) {
  if (root["camera"] && !root["camera"].is_text()) scene.cameras.push_back(read_camera(root["camera"], scene));
  for (const JsonValue& entry : root["cameras"].items()) scene.cameras.push_back(read_camera(entry, scene));
}

void choose_camera(const std::string& name, Scene& scene) {
  std::vector<std::string> names;
  std::map<std::string, int> uses;
  for (SceneCamera& camera : scene.cameras) {
    if (camera.name.empty()) camera.name = "camera";
    // A model that is placed twice brings its cameras twice.
    while (++uses[camera.name] > 1) camera.name = fmt::format("{} {}", camera.name, uses[camera.name]);
    names.push_back(camera.name);
  }
  if (name.empty()) return;
  const auto chosen = std::ranges::find(scene.cameras, name, &SceneCamera::name);
  if (chosen == scene.cameras.end())
    throw InputError(fmt::format("the scene has no camera \"{}\". {}", name, suggest(name, names)), "camera");
  std::rotate(scene.cameras.begin(), chosen, chosen + 1);
}

}  // namespace lightproof::internal
