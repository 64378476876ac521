// This file converts Unreal's lights and cameras to entries of a scene file.
#pragma once

#include <nlohmann/json.hpp>

#include "core/geometry.h"
#include "io/unreal/unreal_text.h"

namespace lightproof::internal {

using SceneEntry = nlohmann::ordered_json;

// Maps each remark, on what was not carried over or had to be guessed, to the names of the actors that it is about.
using ImportRemarks = std::map<std::string, std::vector<std::string>>;

struct CopiedLight {
  SceneEntry entry;
  bool states_rotation = false;
  bool has_parent_actor = false;
};

struct CopiedActors {
  std::vector<CopiedLight> lights;
  std::vector<SceneEntry> cameras;
  double camera_aspect = 0;  // This is the first camera's.
};

CopiedActors convert_actors(const std::vector<UnrealObject>& actors, ImportRemarks& remarks);

// Returns the vector rounded to a millionth, which is all the precision that the editor writes.
SceneEntry vector_entry(const Double3& vector);

}  // namespace lightproof::internal
