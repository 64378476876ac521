// These functions load a scene. docs/scenes.md describes the format.
#pragma once

#include <map>

#include "io/files.h"
#include "scene/scene.h"

namespace lightproof::internal {

inline constexpr int kSceneFormatVersion = 1;

// Loads a scene file, or a model file by itself. `size` and `camera` override the scene's own choices. Throws
// InputError.
Scene load_scene(const Path& file, std::optional<Int2> size = {}, const std::string& camera = "");

// Parses a scene file's text. Its paths are relative to `file`, which also names it in errors.
Scene parse_scene(const Path& file, std::string text, std::optional<Int2> size = {},
                  std::map<std::string, Mesh> shapes = {}, const std::string& camera = "");

}  // namespace lightproof::internal
