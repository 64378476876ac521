// This file imports glTF and GLB models.
#pragma once

#include "io/model.h"

namespace lightproof::internal {

Model import_gltf(const Path& file, const ImportTarget& target);

}  // namespace lightproof::internal
