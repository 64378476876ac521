#include "io/fbx/fbx_light.h"

#include <fmt/format.h>

#include "io/fbx/fbx_animation.h"

namespace lightproof::internal {
namespace {

constexpr double kFbxPoint = 0, kFbxDirectional = 1, kFbxSpot = 2, kFbxArea = 3;

void size_fbx_area_light(const FbxDocument& document, const FbxObject& attribute, const Transform& world,
                         Light& light) {
  document.warn("FBX area lights have no size; each is taken as one unit across, times its scale");
  const auto half_m = [&](const Double3& axis) {
    return static_cast<float>(clamp(length(axis) * document.unit_m() / 2, 1e-9, 1e9));
  };
  if (attribute.flag("AreaLightShape", false)) {
    light.shape = LightShape::kSphere;
    light.radius = half_m(world.x);
  } else {
    light.shape = LightShape::kRect;
    light.half_width_m = half_m(world.x);
    light.half_height_m = half_m(world.y);
  }
}

void set_fbx_cone(const FbxObject& attribute, Light& light) {
  // The angles span the whole cone.
  const auto half_angle = [&](const char* property, float fallback_degrees) {
    return clamp(attribute.real(property, fallback_degrees), 0.0f, 360.0f) * 0.0174532925f / 2;
  };
  light.set_cone(half_angle("InnerAngle", 0), half_angle("OuterAngle", 45));
}

// Returns a cubic track as a fraction of `peak`. Slopes that would take it below zero are eased until they do not.
Track fbx_dimmer(Track track, double peak) {
  for (size_t key = 0; key < track.times_s.size(); ++key) {
    const double value = max(track.values[3 * key + 1][0], 0.0) / peak;
    const auto steepest = [&](size_t other) {
      return other < track.times_s.size() ? 3 * value / max(abs(track.times_s[other] - track.times_s[key]), 1e-12) : 0;
    };
    track.values[3 * key][0] = min(track.values[3 * key][0] / peak, steepest(key - 1));
    track.values[3 * key + 1][0] = value;
    track.values[3 * key + 2][0] = max(track.values[3 * key + 2][0] / peak, -steepest(key + 1));
  }
  return track;
}

}  // namespace

std::optional<SceneLight> read_fbx_light(const FbxDocument& document, const FbxObject& attribute,
                                         const std::string& name, const Transform& world, const Track& visible) {
  const auto track = [&](const char* property, double fallback) {
    return read_fbx_track(document, attribute, property, {attribute.number(property, fallback)});
  };
  const Track on = both_switches(visible, switch_of(track("CastLightOnObject", 1)));
  if (!is_ever_on(on) || !attribute.flag("CastLight", true)) return {};
  const double type = attribute.number("LightType", kFbxPoint);
  if (type != kFbxPoint && type != kFbxDirectional && type != kFbxSpot && type != kFbxArea) {
    document.warn(
        fmt::format("the light \"{}\" is not rendered: only point, spot, directional and area lights are read", name));
    return {};
  }
  document.warn("FBX lights have no unit; an intensity of 100 is taken as 1 cd, or 1 lux");
  warn_of_fbx_animation(document, attribute, {"Color", "InnerAngle", "OuterAngle"});

  SceneLight result{.name = name};
  if (on.varies()) result.on = on;
  const Track intensity = track("Intensity", 100);
  float percent = attribute.real("Intensity", 100);
  if (intensity.varies()) {
    percent = 1e-6f;
    for (size_t key = 1; key < intensity.values.size(); key += 3)
      percent = max(percent, static_cast<float>(intensity.values[key][0]));
    result.dimmer = fbx_dimmer(intensity, percent);
  } else if (!attribute.sources_of("AnimationCurveNode", "Intensity").empty()) {
    percent = static_cast<float>(intensity.number_at(0, 0));
  }
  Light& light = result.light;
  light.intensity = max(attribute.color("Color", Rgb(1)) * (percent / 100), Rgb());
  light.casts_shadows = attribute.flag("CastShadows", true);
  if (type == kFbxDirectional) {
    light.shape = LightShape::kDirectional;
    return result;
  }
  if (type == kFbxSpot) set_fbx_cone(attribute, light);
  if (type == kFbxArea) size_fbx_area_light(document, attribute, world, light);
  const double range_m = attribute.number("FarAttenuationEnd", 0) * document.unit_m();
  if (attribute.flag("EnableFarAttenuation", false) && range_m > 1e-9)
    light.inverse_range_squared = static_cast<float>(1 / square(range_m));
  if (attribute.number("DecayType", 2) != 2)
    document.warn("lights fall off with the square of the distance, whatever their DecayType");
  return result;
}

}  // namespace lightproof::internal
