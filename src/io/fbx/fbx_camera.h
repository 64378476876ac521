// This file reads the lens of an FBX camera.
#pragma once

#include "io/fbx/fbx_document.h"

namespace lightproof::internal {

// The caller fills in the camera's node and name.
SceneCamera read_fbx_camera(const FbxDocument& document, const FbxObject& attribute);

}  // namespace lightproof::internal
