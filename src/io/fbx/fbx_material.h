// This file converts an FBX material to the metallic-roughness model. docs/models.md gives the mapping.
#pragma once

#include "io/fbx/fbx_document.h"

namespace lightproof::internal {

// `geometry` gives the names of the UV sets, and may be null.
Material convert_fbx_material(const FbxDocument& document, const FbxObject& source, const FbxObject* geometry);

}  // namespace lightproof::internal
