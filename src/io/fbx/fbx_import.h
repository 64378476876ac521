// This file imports FBX models.
#pragma once

#include "io/model.h"

namespace lightproof::internal {

Model import_fbx(const Path& file, const ImportTarget& target);

}  // namespace lightproof::internal
