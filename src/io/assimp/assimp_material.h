// This file converts OBJ, FBX and PLY materials to the metallic-roughness model. docs/materials.md gives the mapping.
#pragma once

#include <assimp/scene.h>

#include "io/model.h"

namespace lightproof::internal {

Material convert_material(const aiScene& contents, unsigned index, const Path& file, const ImportTarget& target);

}  // namespace lightproof::internal
