// The project's own parsers share one kind of call here, so that the property tests and libFuzzer can run them all.
#pragma once

#include <map>

#include "io/ies/ies.h"
#include "io/scene_json/scene_file.h"
#include "io/unreal/unreal_import.h"
#include "realtime/cvars.h"
#include "realtime/methods/megalights/settings.h"

namespace lightproof::internal {

struct Parser {
  Path sample;  // The sample is a valid file.
  // The reader may throw InputError, and nothing else. It returns the scene, if the file holds one.
  std::optional<Scene> (*read)(const Path& file);
};

inline const std::map<std::string, Parser>& parsers() {
  const auto read_scene = [](const Path& file) -> std::optional<Scene> { return load_scene(file); };
  static const std::map<std::string, Parser> all{
      {"scene", {"tests/io/samples/scene.json", read_scene}},
      {"gltf", {"tests/io/samples/level.gltf", read_scene}},
      {"skin", {"scenes/effects/walker.gltf", read_scene}},
      {"ies",
       {"scenes/downlight.ies",
        [](const Path& file) -> std::optional<Scene> {
          parse_ies(file, read_text(file));
          return {};
        }}},
      {"unreal",
       {"tests/io/samples/actors.t3d",
        [](const Path& file) -> std::optional<Scene> {
          return parse_scene(file, import_unreal({file}, {"tests/io/samples/level.gltf"}, file).scene_text);
        }}},
      {"cvars", {"tests/io/samples/settings.ini", [](const Path& file) -> std::optional<Scene> {
                   Configuration settings(std::array{megalights::own_settings()}, "ue5.8");
                   apply_cvars(settings, {{file, read_text(file)}});
                   return {};
                 }}}};
  return all;
}

}  // namespace lightproof::internal
