// This file reads FBX lights.
#pragma once

#include "io/fbx/fbx_document.h"

namespace lightproof::internal {

// Returns nothing if the light is never on, or cannot be rendered. `world` places the light at time 0, and so gives
// an area light its size. The caller fills in the light's node.
std::optional<SceneLight> read_fbx_light(const FbxDocument& document, const FbxObject& attribute,
                                         const std::string& name, const Transform& world, const Track& visible);

}  // namespace lightproof::internal
