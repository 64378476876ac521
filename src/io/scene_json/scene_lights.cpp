#include "io/scene_json/scene_lights.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/scene_json/scene_placement.h"

namespace lightproof::internal {
namespace {

constexpr double kDefaultOuterAngleDegrees = 45;
constexpr Interval kLengthM{1e-9, 1e9};

std::vector<std::string> light_types() { return {"point", "sphere", "spot", "tube", "rect", "directional"}; }

// A key that belongs to another type of light is not a misspelling, so it gets its own error message.
void check_keys(const JsonValue& entry, const std::string& type) {
  const std::vector<std::string> known = light_keys(type);
  for (const std::string& key : entry.keys()) {
    if (std::ranges::count(known, key) != 0) continue;
    for (const std::string& other : light_types()) {
      if (std::ranges::count(light_keys(other), key) != 0) {
        entry[key].fail(fmt::format("a {} light has no \"{}\"; a {} light does", type, key, other));
      }
    }
  }
  entry.allow_keys(known);
  check_keyframes(entry, {"position", "direction", "look_at", "up", "intensity", "on"});
}

void read_rect(const JsonValue& entry, Light& light) {
  light.shape = LightShape::kRect;
  light.half_width_m = entry["width"].real(kLengthM) / 2;
  light.half_height_m = entry["height"].real(kLengthM) / 2;
  light.is_ellipse = entry["ellipse"].boolean(false);
  if (const double spread = entry["spread"].number({0.01, 180}, 180); spread < 180)
    light.cot_half_spread = static_cast<float>(1 / std::tan(radians(spread) / 2));
  const double door_angle = radians(entry["barn_door_angle"].number({0, 90}, 90));
  const double door_length_m = entry["barn_door_length"].number(kNotNegative, 0.2);
  if (door_angle < radians(90)) {
    light.barn_door_depth_m = static_cast<float>(door_length_m * std::cos(door_angle));
    light.barn_door_flare_m = static_cast<float>(door_length_m * std::sin(door_angle));
  }
}

Light read_source(const JsonValue& entry, const std::string& type) {
  Light light;
  light.radius = type == "sphere" ? entry["radius"].real(kLengthM) : entry["radius"].real({0, 1e9}, 0);
  if (light.radius > 0) light.shape = LightShape::kSphere;
  if (type == "tube") {
    light.shape = LightShape::kTube;
    light.half_height_m = entry["length"].real(kLengthM) / 2;
  } else if (type == "rect") {
    read_rect(entry, light);
  } else if (type == "spot") {
    const double outer = entry["outer_angle"].number({0, 180, true}, kDefaultOuterAngleDegrees);
    double inner = radians(entry["inner_angle"].number({0, outer}, 0));
    if (const JsonValue blend = entry["blend"]) {
      if (entry["inner_angle"]) blend.fail("cannot be given along with \"inner_angle\"");
      light.has_smoothstep_cone = true;
      inner = std::acos(mix(std::cos(radians(outer)), 1.0, blend.number(kUnitInterval)));
    }
    light.set_cone(inner, radians(outer));
  } else if (type == "directional") {
    light.shape = LightShape::kDirectional;
    light.radius = static_cast<float>(std::sin(radians(entry["angle"].number({0, 180}, 0)) / 2));
  }
  if (entry["range"]) light.inverse_range_squared = static_cast<float>(1 / square(entry["range"].number(kLengthM)));
  light.falloff_exponent = entry["falloff_exponent"].real({0, 100, true}, 0);
  if (light.falloff_exponent > 0 && !entry["range"])
    entry["falloff_exponent"].fail("needs a \"range\" to fall off over");
  light.diffuse_scale = entry["diffuse_scale"].real(kNotNegative, 1);
  light.specular_scale = entry["specular_scale"].real(kNotNegative, 1);
  light.channels = read_channels(entry["channels"]);
  light.casts_shadows = entry["cast_shadows"].boolean(true);
  light.stochastic = entry["megalights"].boolean(true);
  if (entry["shadow_method"])
    light.shadow_method =
        entry["shadow_method"].choice({"rays", "map"}) == "map" ? ShadowMethod::kMap : ShadowMethod::kRays;
  return light;
}

// Returns the candela, or lux, in one unit of the entry's intensity.
double read_unit(const JsonValue& entry, const Light& light, const IesProfile* profile) {
  constexpr double kHalfTurn = std::numbers::pi;
  if (light.shape == LightShape::kDirectional) {
    entry["unit"].choice({"lux"}, "lux");
    return 1;
  }
  const std::string unit = entry["unit"].choice({"cd", "lm", "nit"}, "cd");
  const bool rect = light.shape == LightShape::kRect;
  if (unit == "cd") return 1;
  if (unit == "nit") {
    if (!rect && light.shape != LightShape::kSphere)
      entry["unit"].fail("\"nit\" needs a rect, or a sphere with a radius");
    return rect ? (light.is_ellipse ? kHalfTurn : 4.0) * light.half_width_m * light.half_height_m
                : kHalfTurn * square<double>(light.radius);
  }
  if (rect) {
    // A spread lets out this share of a Lambertian rect's flux.
    const double half_spread = radians(entry["spread"].number({}, 180)) / 2;
    return 1 / (kHalfTurn * (entry["spread"] ? 1 - half_spread / std::tan(half_spread) : 1));
  }
  if (entry["type"].text() == "spot") {
    return 1 / (2 * kHalfTurn * (1 - std::cos(radians(entry["outer_angle"].number({}, kDefaultOuterAngleDegrees)))));
  }
  return 1 / (profile != nullptr ? profile->solid_angle : 4 * kHalfTurn);
}

Node read_placement(const JsonValue& entry, const std::string& type) {
  const bool needs_aim = type == "spot" || type == "rect" || type == "directional";
  Node node = read_viewpoint(entry, needs_aim ? std::nullopt : std::optional(Double3(0, -1, 0)));
  if (type != "directional" && node.translation.values.empty()) entry["position"].vector();
  if (entry["axis"]) {
    if (entry["direction"] || entry["look_at"] || entry["up"] || node.rotation.varies()) {
      entry["axis"].fail("stands in for \"direction\" and \"up\", so it cannot be given along with them");
    }
    const Double3 axis = entry["axis"].direction();
    const Double3 below = abs(axis.y) < 0.999 ? Double3(0, -1, 0) : Double3(0, 0, -1);
    node.rotation = Track::constant(aim(below - axis * dot(axis, below), axis));
  }
  return node;
}

}  // namespace

std::vector<std::string> light_keys(const std::string& type) {
  std::vector<std::string> keys{
      "name",      "type",  "position",  "direction",     "look_at",        "up",       "color",        "temperature",
      "intensity", "unit",  "on",        "diffuse_scale", "specular_scale", "channels", "cast_shadows", "megalights",
      "function",  "group", "keyframes", "array",         "shadow_method"};
  const auto add = [&](std::initializer_list<const char*> more) { keys.insert(keys.end(), more.begin(), more.end()); };
  if (type == "directional") add({"angle"});
  if (type != "directional") add({"range", "falloff_exponent", "ies"});
  if (type != "directional" && type != "rect") add({"radius"});
  if (type == "spot") add({"inner_angle", "outer_angle", "blend"});
  if (type == "tube") add({"length", "axis"});
  if (type == "rect") add({"width", "height", "texture", "barn_door_angle", "barn_door_length", "spread", "ellipse"});
  return keys;
}

const LightReader::StoredProfile& LightReader::load_profile(const JsonValue& path) {
  const auto [entry, is_new] = profiles_.try_emplace(path.path());
  StoredProfile& stored = entry->second;
  if (is_new) {
    stored = {path.blaming([&] { return parse_ies(path.path(), read_text(path.path())); }),
              static_cast<int>(scene_->profiles.size())};
    scene_->profiles.insert(scene_->profiles.end(), stored.profile.table.begin(), stored.profile.table.end());
    scene_->files.insert(path.path());
    if (!stored.profile.tilt_file.empty()) scene_->files.insert(stored.profile.tilt_file);
  }
  return stored;
}

void LightReader::read_function(const JsonValue& function, SceneLight& light) {
  Light& out = light.light;
  const bool parallel = out.shape == LightShape::kDirectional;
  function.allow_keys({"texture", parallel ? "size" : "angle", "scroll"});
  const Path path = function["texture"].path();
  out.function_texture = function["texture"].blaming([&] { return textures_->load_radiance(path); });
  if (parallel) {
    out.function_projection = Projection::kParallel;
    out.function_scale = 1 / function["size"].real(kLengthM, 1);
  } else if (function["angle"] || out.has_cone() || out.shape == LightShape::kRect) {
    const double fallback = out.has_cone() ? min(degrees(std::acos(out.cos_outer())), 89.0) : 45;
    out.function_projection = Projection::kPerspective;
    out.function_scale = static_cast<float>(0.5 / std::tan(radians(function["angle"].number({0, 89, true}, fallback))));
  }
  if (function["scroll"]) {
    const std::vector<double> scroll = function["scroll"].numbers(2);
    light.function_scroll_per_s = {static_cast<float>(scroll[0]), static_cast<float>(scroll[1])};
  }
}

void LightReader::add(const JsonValue& entry) {
  if (!entry["type"]) {
    // The "type" key may be misspelt, so unknown keys are reported first.
    std::vector<std::string> any_key;
    for (const std::string& type : light_types()) std::ranges::copy(light_keys(type), std::back_inserter(any_key));
    entry.allow_keys(any_key);
  }
  const std::string type = entry["type"].choice(light_types());
  check_keys(entry, type);
  SceneLight light{.name = entry["name"].text(""), .light = read_source(entry, type)};
  const Node node = read_placement(entry, type);
  Light& source = light.light;
  source.group = read_light_group(entry["group"], *scene_);
  if (entry["function"]) read_function(entry["function"], light);
  if (const JsonValue texture = entry["texture"]) {
    const Path path = texture.path();
    source.source_texture = texture.blaming([&] { return textures_->load_radiance(path, &source.source_levels); });
  }

  const StoredProfile* ies = entry["ies"] ? &load_profile(entry["ies"]) : nullptr;
  double scale = read_unit(entry, source, ies != nullptr ? &ies->profile : nullptr);
  light.dimmer =
      read_track(entry, "intensity", [](const JsonValue& value) { return KeyValue{value.number(kNotNegative)}; });
  if (light.dimmer.values.empty()) {
    if (ies == nullptr || entry["unit"]) entry["intensity"].number();
    scale = ies->profile.peak_candela * ies->profile.tilt_factor(degrees(std::acos(clamp(node.at(0).z.y, -1.0, 1.0))));
  }
  if (ies != nullptr) source.profile = ies->offset;
  source.intensity = entry["color"].color(kNotNegative, Rgb(1)) * static_cast<float>(scale);
  if (entry["temperature"]) source.intensity *= black_body_color(entry["temperature"].number({500, 50000}));
  light.on = read_track(entry, "on", [](const JsonValue& value) { return KeyValue{value.boolean(true) ? 1.0 : 0.0}; });
  light.on.interpolation = Interpolation::kStep;

  const std::vector<Double3> offsets = read_array_offsets(entry["array"], kMaxLights);
  if (scene_->lights.size() + offsets.size() > kMaxLights)
    entry.fail(fmt::format("exceeds the limit of {} lights", kMaxLights));
  for (size_t i = 0; i < offsets.size(); ++i) {
    SceneLight& copy = scene_->lights.emplace_back(light);
    copy.node = append_moved(*scene_, node, offsets[i]);
    if (entry["array"] && !copy.name.empty()) copy.name += fmt::format("[{}]", i);
  }
}

}  // namespace lightproof::internal
