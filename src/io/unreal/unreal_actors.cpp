#include "io/unreal/unreal_actors.h"

#include <algorithm>
#include <set>

#include "core/color.h"
#include "scene/scene.h"

namespace lightproof::internal {
namespace {

constexpr double kCentimetresInAMetre = 100;
constexpr double kUnitlessInACandela = 625;

Double3 read_triple(const UnrealObject& object, const std::string& key, const std::vector<std::string>& names,
                    double fallback, Interval range = {}) {
  const UnrealObject members = object.fields(key, names);
  return {members.number(names[0], fallback, range), members.number(names[1], fallback, range),
          members.number(names[2], fallback, range)};
}

// Returns the local transform in Unreal's axes: roll about X, then pitch up, then yaw from X towards Y.
Transform local_placement(const UnrealObject& component) {
  const Double3 angles = read_triple(component, "RelativeRotation", {"Pitch", "Yaw", "Roll"}, 0);
  const Double3 scale = read_triple(component, "RelativeScale3D", {"X", "Y", "Z"}, 1);
  const auto turn = [](Double3& from, Double3& towards, double degrees) {
    const double cosine = std::cos(radians(degrees));
    const double sine = std::sin(radians(degrees));
    towards = towards * cosine - std::exchange(from, from * cosine + towards * sine) * sine;
  };
  Transform axes;
  turn(axes.x, axes.y, angles.y);
  turn(axes.x, axes.z, angles.x);
  turn(axes.z, axes.y, angles.z);
  return {axes.x * scale.x, axes.y * scale.y, axes.z * scale.z,
          read_triple(component, "RelativeLocation", {"X", "Y", "Z"}, 0)};
}

// Swapping Y and Z turns left-handed with Z up into right-handed with Y up, as the glTF export does.
void place(const UnrealObject& actor, const UnrealObject& component, SceneEntry& entry) {
  const auto swapped = [](const Double3& v) { return vector_entry({v.x, v.z, v.y}); };
  const auto unscaled = [](UnrealObject object) {
    object.properties.erase("RelativeScale3D");
    return local_placement(object);
  };
  Transform axes = unscaled(component);
  Double3 position_cm = axes.point({});
  int depth = 0;
  for (const UnrealObject* parent = &component; (parent = actor.component_at(*parent, "AttachParent")) != nullptr;) {
    if (++depth > kMaxNesting) component.fail("AttachParent", "leads round in a circle");
    position_cm = local_placement(*parent).point(position_cm);
    axes = unscaled(*parent) * axes;
  }
  entry["position"] = swapped(position_cm / kCentimetresInAMetre);
  entry["direction"] = swapped(axes.x);
  entry["up"] = swapped(axes.z);
}

// Reads one light, and remembers which properties it has looked at.
class LightConverter {
 public:
  LightConverter(const UnrealObject& component, std::string name, ImportRemarks& remarks)
      : light_(&component), name_(std::move(name)), remarks_(&remarks) {}

  SceneEntry convert(const UnrealObject& actor, const std::string& type) {
    entry_ = {{"name", name_}, {"type", type}};
    place(actor, *light_, entry_);
    if (type == "directional") {
      entry_.erase("position");
      entry_["intensity"] = number("Intensity", 10);
      entry_["angle"] = number("LightSourceAngle", 0.5357, {0, 180});
    } else {
      read_source(type);
      read_power();
    }
    read_color();
    read_switches(actor);
    list_the_rest();
    return entry_;
  }

 private:
  const std::string& use(const std::string& key) { return *used_.insert(key).first; }
  double number(const std::string& key, double fallback, Interval range = {0, 1e10}) {
    return light_->number(use(key), fallback, range);
  }
  double metres(const std::string& key, double fallback_cm) { return number(key, fallback_cm) / kCentimetresInAMetre; }
  bool flag(const std::string& key, bool fallback) { return light_->flag(use(key), fallback); }
  void remark(const std::string& text) { (*remarks_)[text].push_back(name_); }

  void read_source(const std::string& type) {
    constexpr double kLeastM = 1e-4;
    entry_["range"] = max(metres("AttenuationRadius", 1000), kLeastM);
    if (type == "rect") {
      constexpr double kOpenDegrees = 88;
      entry_["width"] = max(metres("SourceWidth", 64), kLeastM);
      entry_["height"] = max(metres("SourceHeight", 64), kLeastM);
      const double door_length_m = metres("BarnDoorLength", 20);
      if (const double angle = number("BarnDoorAngle", kOpenDegrees, {0, 90}); angle < kOpenDegrees)
        entry_.update({{"barn_door_angle", angle}, {"barn_door_length", door_length_m}});
      return;
    }
    if (const double radius_m = metres("SourceRadius", 0); radius_m > 0) entry_["radius"] = radius_m;
    if (type == "spot") {
      const double inner = min(number("InnerConeAngle", 0), 89.0);
      entry_.update(
          {{"inner_angle", inner}, {"outer_angle", clamp(number("OuterConeAngle", 44), max(inner, 1e-3), 89.0)}});
    } else if (const double length_m = metres("SourceLength", 0); length_m > 0) {
      // A tube lies along `up`.
      entry_.update({{"type", "tube"}, {"length", max(length_m, kLeastM)}});
    }
  }

  void read_power() {
    const std::string unit = light_->text(use("IntensityUnits"), "Unitless");
    const double exponent = number("LightFalloffExponent", 8, {1e-3, 100});
    const auto is = [&](const char* name) { return unit.ends_with(name); };
    const double value = is("EV") ? number("Intensity", 0, {-40, 40}) : number("Intensity", 5000);
    if (!flag("bUseInverseSquaredFalloff", true)) {
      entry_.update({{"intensity", value}, {"falloff_exponent", exponent}});
    } else if (is("Lumens")) {
      entry_.update({{"intensity", value}, {"unit", "lm"}});
    } else if (is("Nits")) {
      const double radius_m = entry_.value("radius", 0.0);
      const double area_m2 = entry_.value("width", 0.0) * entry_.value("height", 0.0) +
                             radius_m * (std::numbers::pi * radius_m + 2 * entry_.value("length", 0.0));
      if (area_m2 == 0) remark("is in nits but has no area, so it gives no light");
      entry_["intensity"] = value * area_m2;
    } else if (is("EV") || is("Candelas") || is("Unitless")) {
      entry_["intensity"] = is("EV") ? std::exp2(value) : value / (is("Unitless") ? kUnitlessInACandela : 1);
    } else {
      light_->fail("IntensityUnits", "must be Unitless, Candelas, Lumens, Nits or EV, not \"" + unit + '"');
    }
  }

  void read_color() {
    const Double3 bytes = read_triple(*light_, use("LightColor"), {"R", "G", "B", "A"}, 255, {0, 255});
    const auto linear = [](double byte) { return srgb_to_linear(static_cast<float>(byte / 255)); };
    if (min_component(bytes) < 255) entry_["color"] = vector_entry({linear(bytes.x), linear(bytes.y), linear(bytes.z)});
    const double kelvin = number("Temperature", 6500, {500, 50000});
    if (flag("bUseTemperature", false)) entry_["temperature"] = kelvin;
    for (const auto& [theirs, ours] :
         {std::pair{"DiffuseScale", "diffuse_scale"}, {"SpecularScale", "specular_scale"}}) {
      if (const double scale = number(theirs, 1); scale != 1) entry_[ours] = scale;
    }
  }

  void read_switches(const UnrealObject& actor) {
    const UnrealObject flags = light_->fields(use("LightingChannels"), {"bChannel0", "bChannel1", "bChannel2"});
    std::vector<int> channels;
    for (int channel = 0; channel < 3; ++channel) {
      if (flags.flag("bChannel" + std::to_string(channel), channel == 0)) channels.push_back(channel);
    }
    if (channels != std::vector{0}) entry_["channels"] = channels;
    if (!channels.empty() && channels.front() != 0)
      remark(
          "lights nothing yet: the export has every mesh on channel 0 alone. Export the others apart, and give them "
          "\"channels\"");
    if (!std::min({flag("CastShadows", true), flag("CastDynamicShadows", true)})) entry_["cast_shadows"] = false;
    if (!flag("bAllowMegaLights", true)) entry_["megalights"] = false;
    const std::string shadows = light_->text(use("MegaLightsShadowMethod"), "Default");
    if (!shadows.ends_with("Default")) entry_["shadow_method"] = shadows.ends_with("ShadowMap") ? "map" : "rays";
    if (!std::min({flag("bAffectsWorld", true), flag("bVisible", true), !flag("bHiddenInGame", false),
                   !actor.flag("bHidden", false)}))
      entry_["on"] = false;
    if (light_->text(use("Mobility")) == "Static")
      remark("is static, so a game may bake it; here it is lit like the rest");
  }

  void list_the_rest() {
    static const std::set<std::string> harmless{"RelativeLocation",      "RelativeRotation", "RelativeScale3D",
                                                "AttachParent",          "LightGuid",        "CreationMethod",
                                                "UCSSerializationIndex", "bNetAddressable"};
    for (const auto& [key, value] : light_->properties) {
      if (!used_.contains(key) && !harmless.contains(key)) remark(key + " is not carried");
    }
  }

  const UnrealObject* light_;
  std::string name_;
  ImportRemarks* remarks_;
  std::set<std::string> used_;
  SceneEntry entry_;
};

// Returns a component's light type, or an empty string if it is not a supported light. A light actor's own component
// may have no class.
std::string light_type(const UnrealObject& actor, const UnrealObject& component) {
  const bool is_own = component.class_name.empty() && component.name.starts_with("LightComponent");
  for (const auto& [theirs, ours] : {std::pair{"PointLight", "point"},
                                     {"SpotLight", "spot"},
                                     {"RectLight", "rect"},
                                     {"DirectionalLight", "directional"}}) {
    if (is_own ? actor.class_name == theirs : component.class_name == theirs + std::string("Component")) return ours;
  }
  return "";
}

// Holds a camera's width over its height, and the tangent of half its horizontal angle.
struct Lens {
  double aspect, half_width;
};

// A cine camera's field of view follows from its filmback and focal length, and is not always in the text.
Lens read_lens(const UnrealObject& actor, const UnrealObject& lens, const std::string& label, ImportRemarks& remarks) {
  const bool is_cine = actor.class_name == "CineCameraActor" || lens.class_name == "CineCameraComponent";
  if (!is_cine || (lens.has("FieldOfView") && !lens.has("Filmback"))) {
    return {lens.number("AspectRatio", 16.0 / 9, {0.2, 20}),
            std::tan(radians(lens.number("FieldOfView", 90, {1e-2, 170})) / 2)};
  }
  const UnrealObject filmback = lens.fields("Filmback", {"SensorWidth", "SensorHeight", "SensorAspectRatio",
                                                         "SensorHorizontalOffset", "SensorVerticalOffset"});
  if (!filmback.has("SensorWidth") || !filmback.has("SensorHeight") || !lens.has("CurrentFocalLength"))
    remarks["leaves out some of its lens, which is taken to be 35 mm on a filmback of 23.76 by 13.365 mm"].push_back(
        label);
  if (filmback.number("SensorHorizontalOffset", 0) != 0 || filmback.number("SensorVerticalOffset", 0) != 0)
    remarks["has an offset sensor, and is taken to have a centred one"].push_back(label);
  const double width_mm = filmback.number("SensorWidth", 23.76, {1e-3, 1e4});
  return {clamp(width_mm / filmback.number("SensorHeight", 13.365, {1e-3, 1e4}), 0.2, 20.0),
          width_mm / (2 * lens.number("CurrentFocalLength", 35, {1e-3, 1e5}))};
}

bool is_camera(const UnrealObject& component) {
  return component.name == "CameraComponent" || component.class_name.ends_with("CameraComponent");
}

void convert_camera(const UnrealObject& actor, UnrealObject component, const std::string& label, CopiedActors& out,
                    ImportRemarks& remarks) {
  const bool is_orthographic = component.text("ProjectionMode").ends_with("Orthographic");
  if (is_orthographic && !component.has("OrthoWidth")) {
    remarks["is not used: an orthographic camera must state its OrthoWidth"].push_back(label);
    return;
  }
  // A component that names no parent hangs from the actor's root.
  if (const UnrealObject* root = actor.component_at(actor, "RootComponent");
      root != nullptr && root->name != component.name)
    component.properties.try_emplace("AttachParent", actor.properties.at("RootComponent"));
  SceneEntry camera{{"name", label}};
  place(actor, component, camera);
  const Lens lens = read_lens(actor, component, label, remarks);
  if (out.cameras.empty()) out.camera_aspect = lens.aspect;
  if (abs(lens.aspect / out.camera_aspect - 1) > 0.01)
    remarks["has another aspect ratio than the first camera; give it a size of its own"].push_back(label);
  if (is_orthographic) {
    camera["orthographic_height"] = component.number("OrthoWidth", 0, kPositive) / kCentimetresInAMetre / lens.aspect;
  } else {
    camera["fov_y"] = min(2 * degrees(std::atan(lens.half_width / lens.aspect)), 179.0);
  }
  out.cameras.push_back(camera);
}

// The text leaves out a property that has its class's default, and two classes of actor do not start level.
UnrealObject with_default_rotation(const UnrealObject& actor, UnrealObject component) {
  const bool is_sun = actor.class_name == "DirectionalLight";
  if ((is_sun || actor.class_name == "SpotLight") && !component.has("AttachParent"))
    component.properties.try_emplace("RelativeRotation",
                                     UnrealObject::Property{is_sun ? "(Pitch=-46)" : "(Pitch=-90)"});
  return component;
}

}  // namespace

SceneEntry vector_entry(const Double3& vector) {
  const auto rounded = [](double x) { return std::round(x * 1e6) / 1e6 + 0.0; };
  return {rounded(vector.x), rounded(vector.y), rounded(vector.z)};
}

CopiedActors convert_actors(const std::vector<UnrealObject>& actors, ImportRemarks& remarks) {
  CopiedActors out;
  for (const UnrealObject& actor : actors) {
    const std::string label = actor.text("ActorLabel", actor.name);
    const auto light_count =
        std::ranges::count_if(actor.components, [&](const UnrealObject& c) { return !light_type(actor, c).empty(); });
    const auto camera_count = actor.is_blueprint ? 0 : std::ranges::count_if(actor.components, is_camera);
    if (light_count + camera_count == 0) {
      remarks["is a " + actor.class_name + ", of which only what the export has is carried"].push_back(label);
    } else if (actor.is_blueprint) {
      remarks["is a Blueprint, whose lights' settings are not in the text; only those that the export has are carried"]
          .push_back(label);
      continue;
    }
    for (const UnrealObject& component : actor.components) {
      if (camera_count > 0 && is_camera(component))
        convert_camera(actor, component, camera_count > 1 ? label + '.' + component.name : label, out, remarks);
      const std::string type = light_type(actor, component);
      if (type.empty()) continue;
      const UnrealObject aimed = with_default_rotation(actor, component);
      LightConverter converter(aimed, light_count > 1 ? label + '.' + component.name : label, remarks);
      out.lights.push_back({converter.convert(actor, type),
                            component.has("RelativeRotation") || component.has("AttachParent"),
                            actor.has("ParentActor")});
    }
  }
  return out;
}

}  // namespace lightproof::internal
