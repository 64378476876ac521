// This file imports glTF and GLB models.
//
// Assimp decodes the meshes. All else comes from the file's own JSON, because Assimp folds a light that several nodes
// use into one, drops instancing, and rounds transforms to floats.
#pragma once

#include "io/model.h"

namespace lightproof::internal {

Model import_gltf(const Path& file, const ImportTarget& target);

}  // namespace lightproof::internal
