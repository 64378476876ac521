// This file builds a scene file from a level's glTF export and its lights as copied in the Unreal editor.
// docs/unreal.md is the guide.
#pragma once

#include <set>
#include <vector>

#include "io/files.h"

namespace lightproof::internal {

struct UnrealImport {
  std::string scene_text;
  std::set<Path> files;  // The import read these files.
  int copied_lights = 0, replaced_lights = 0, exported_lights = 0;
  std::vector<std::string> remarks;  // These say what was not carried over, or was guessed.
};

// Paths in the scene are relative to `scene_file`. Throws InputError.
UnrealImport import_unreal(const std::vector<Path>& copied_texts, const std::vector<Path>& models,
                           const Path& scene_file);

}  // namespace lightproof::internal
