#include "io/scene_json/light_edits.h"

#include <fmt/format.h>

#include <map>
#include <ranges>

#include "io/scene_json/scene_placement.h"

namespace lightproof::internal {
namespace {

// Other things may hang from the same nodes, so the light gets a copy of them all, whose root is moved.
int moved_in_the_world(int index, const Double3& offset_m, Scene& scene) {
  Node node = scene.nodes[index];
  if (node.parent < 0) return append_moved(scene, std::move(node), offset_m);
  node.parent = moved_in_the_world(node.parent, offset_m, scene);
  return append(scene.nodes, std::move(node));
}

}  // namespace

void apply_light_edits(const JsonValue& edits, Scene& scene) {
  if (!edits) return;
  std::map<std::string, std::vector<SceneLight*>> by_name;
  for (SceneLight& light : scene.lights) by_name[light.name].push_back(&light);
  for (const JsonValue& edit : edits.items()) {
    edit.allow_keys({"light", "occurrence", "channels", "move", "range"});
    const std::string name = edit["light"].text();
    if (!by_name.contains(name)) {
      const auto names = std::views::keys(by_name);
      edit["light"].fail(
          fmt::format("the scene has no light \"{}\". {}", name, suggest(name, {names.begin(), names.end()})));
    }
    const std::vector<SceneLight*>& namesakes = by_name[name];
    SceneLight& light = *namesakes[edit["occurrence"].integer(1, static_cast<int>(namesakes.size()), 1) - 1];
    if (edit["channels"]) light.light.channels = read_channels(edit["channels"]);
    if (edit["move"]) light.node = moved_in_the_world(light.node, edit["move"].vector(), scene);
    if (!edit["range"]) continue;
    if (light.light.shape == LightShape::kDirectional) edit["range"].fail("a directional light has no range");
    light.light.inverse_range_squared = static_cast<float>(1 / square(edit["range"].number({1e-9, 1e9})));
  }
}

}  // namespace lightproof::internal
