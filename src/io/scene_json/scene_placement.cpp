#include "io/scene_json/scene_placement.h"

#include <fmt/format.h>

#include <algorithm>

namespace lightproof::internal {
namespace {

// `where` is the entry or one of its keyframes.
KeyValue read_aim(const JsonValue& where, const JsonValue& entry, const Double3& position,
                  std::optional<Double3> fallback) {
  if (where["look_at"] && where["direction"]) where["look_at"].fail("cannot be given along with \"direction\"");
  if (!where["look_at"] && !where["direction"] && !fallback) where.fail("needs \"direction\" or \"look_at\"");
  const Double3 direction =
      where["look_at"] ? where["look_at"].vector() - position : where["direction"].direction(fallback);
  if (length(direction) < 1e-15) where["look_at"].fail("is the same point as \"position\"");

  const auto is_along = [&](const Double3& up) { return length(cross(normalize(direction), up)) < 1e-6; };
  const JsonValue up = where["up"] ? where["up"] : entry["up"];
  if (up && is_along(up.direction())) up.fail("cannot be parallel to the direction that it faces");
  return aim(direction, up.direction(is_along({0, 1, 0}) ? Double3(0, 0, -1) : Double3(0, 1, 0)));
}

}  // namespace

void check_keyframes(const JsonValue& entry, std::vector<std::string> animated_keys) {
  animated_keys.emplace_back("time");
  double last_s = -HUGE_VAL;
  for (const JsonValue& keyframe : entry["keyframes"].items()) {
    keyframe.allow_keys(animated_keys);
    const double time_s = keyframe["time"].number();
    if (time_s <= last_s) keyframe["time"].fail(fmt::format("must be later than the keyframe before, at {}", last_s));
    last_s = time_s;
  }
}

Track read_track(const JsonValue& entry, const std::string& key,
                 const std::function<KeyValue(const JsonValue&)>& read) {
  const Track own = entry[key] ? Track::constant(read(entry[key])) : Track();
  Track keyed;
  for (const JsonValue& keyframe : entry["keyframes"].items()) {
    if (!keyframe[key]) continue;
    keyed.times_s.push_back(keyframe["time"].number());
    keyed.values.push_back(read(keyframe[key]));
  }
  return keyed.values.empty() ? own : keyed;
}

Track read_vector_track(const JsonValue& entry, const std::string& key) {
  return read_track(entry, key, [](const JsonValue& value) { return Track::constant(value.vector()).values[0]; });
}

Node read_viewpoint(const JsonValue& entry, std::optional<Double3> default_direction) {
  Node node{.translation = read_vector_track(entry, "position")};
  const std::vector<JsonValue> keyframes = entry["keyframes"].items();
  const auto aims = [](const JsonValue& where) { return where["direction"] || where["look_at"]; };
  const bool keyed = std::ranges::any_of(keyframes, aims);
  for (const JsonValue& keyframe : keyframes) {
    // Something that moves with a fixed "look_at" keeps facing it.
    if (keyed ? !aims(keyframe) : !entry["look_at"]) continue;
    const double time_s = keyframe["time"].number();
    node.rotation.times_s.push_back(time_s);
    node.rotation.values.push_back(
        read_aim(keyed ? keyframe : entry, entry, node.translation.vector_at(time_s, {}), {}));
  }
  if (node.rotation.values.empty()) {
    node.rotation = Track::constant(read_aim(entry, entry, node.translation.vector_at(0, {}), default_direction));
  }
  return node;
}

std::vector<Double3> read_array_offsets(const JsonValue& array, int limit) {
  if (!array) return {Double3()};
  array.allow_keys({"count", "step"});
  const Double3 step = array["step"].vector();
  const bool in_a_row = array["count"].is_number();
  std::array<int, 3> counts{1, 1, 1};
  if (in_a_row) {
    counts[0] = array["count"].integer(1, limit);
  } else {
    const Double3 given = array["count"].vector();
    if (given.x * given.y * given.z > limit)
      array["count"].fail(fmt::format("asks for more than the limit of {}", limit));
    std::ranges::transform(array["count"].items(), counts.begin(),
                           [&](const JsonValue& n) { return n.integer(1, limit); });
  }
  std::vector<Double3> offsets;
  for (int i = 0; i < counts[0] * counts[1] * counts[2]; ++i) {
    const Vec3<int> cell(i % counts[0], i / counts[0] % counts[1], i / counts[0] / counts[1]);
    offsets.push_back(step * (in_a_row ? Double3(i) : Double3(cell)));
  }
  return offsets;
}

int append_moved(Scene& scene, Node node, const Double3& offset) {
  if (node.translation.values.empty()) node.translation = Track::constant(Double3());
  for (KeyValue& value : node.translation.values) {
    for (int axis = 0; axis < 3; ++axis) value[axis] += offset[axis];
  }
  return append(scene.nodes, std::move(node));
}

uint8_t read_channels(const JsonValue& channels) {
  unsigned bits = channels ? 0 : 1;
  for (const JsonValue& channel : channels.items()) bits |= 1U << static_cast<unsigned>(channel.integer(0, 2));
  return static_cast<uint8_t>(bits);
}

int read_light_group(const JsonValue& name, Scene& scene) {
  if (!name) return kNone;
  const std::string text = name.text();
  const auto fits_a_layer_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (text.empty() || text.size() > 64 || !std::ranges::all_of(text, fits_a_layer_name)) {
    name.fail("names an EXR layer, so it must be 1 to 64 letters, digits, '_' or '-'");
  }
  const auto found = std::ranges::find(scene.light_groups, text);
  if (found != scene.light_groups.end()) return static_cast<int>(found - scene.light_groups.begin());
  if (scene.light_groups.size() == kMaxLightGroups)
    name.fail(fmt::format("exceeds the limit of {} light groups", kMaxLightGroups));
  return append(scene.light_groups, text);
}

}  // namespace lightproof::internal
