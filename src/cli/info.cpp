#include <fmt/ranges.h>

#include "console.h"
#include "options.h"

namespace lightproof::cli {
namespace {

std::string coordinates(const SceneInfo::Point& v) {
  return fmt::format("({:.6g}, {:.6g}, {:.6g})", v[0] + 0.0, v[1] + 0.0, v[2] + 0.0);
}

std::string describe_lights(const SceneInfo& info) {
  int total = 0;
  std::vector<std::string> parts;
  for (const auto& [type, count] : info.lights_by_type) {
    total += count;
    parts.push_back(fmt::format("{} {}", count, type));
  }
  return parts.empty() ? "0" : fmt::format("{} ({})", total, fmt::join(parts, ", "));
}

ExitStatus print_info(const SceneInfo& info) {
  for (const std::string& warning : info.warnings) warn(warning);
  const auto line = [](const char* label, const std::string& text) { fmt::print("{:<11}{}\n", label, text); };
  line("size", fmt::format("{}x{}", info.size.width, info.size.height));
  line("ev100", info.ev100 ? fmt::to_string(*info.ev100) : "metered when rendering");
  line("camera",
       fmt::format("at {}, facing {}, {}", coordinates(info.camera_position_m), coordinates(info.camera_direction),
                   info.orthographic_height_m > 0
                       ? fmt::format("orthographic, {:.4g} m high", info.orthographic_height_m)
                       : fmt::format("fov_y {:.4g}", info.fov_y_degrees)));
  if (info.cameras.size() > 1) line("cameras", printable(fmt::format("\"{}\"", fmt::join(info.cameras, "\", \""))));
  line("triangles", fmt::format("{} in {} instances of {} meshes", info.triangles, info.instances, info.meshes));
  if (info.bounds_m)
    line("bounds", fmt::format("{} to {} m", coordinates(info.bounds_m->front()), coordinates(info.bounds_m->back())));
  line("materials", fmt::format("{}, with {} textures", info.materials, info.textures));
  line("lights", describe_lights(info));
  if (!info.light_groups.empty()) line("groups", fmt::to_string(fmt::join(info.light_groups, ", ")));
  line("emissive", fmt::format("{} instances", info.emissive_instances));
  if (!info.sky.empty()) line("sky", info.sky);
  if (info.duration_s > 0) line("animation", fmt::format("until {:.4g} s", info.duration_s));
  line("hash", info.hash);
  return kDone;
}

}  // namespace

Action define_info(const Command& command) {
  const auto path = std::make_shared<Path>();
  command.required("SCENE", *path, "A scene file (.json), or a model");
  command.examples("  lightproof info scene.json\n  lightproof info room.glb");
  return [path] { return print_info(Scene::load(*path).info()); };
}

}  // namespace lightproof::cli
