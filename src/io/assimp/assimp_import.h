// This file imports OBJ, FBX and PLY models.
#pragma once

#include "io/model.h"

namespace lightproof::internal {

Model import_with_assimp(const Path& file, const ImportTarget& target);

}  // namespace lightproof::internal
