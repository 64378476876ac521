// This file imports PLY models.
#pragma once

#include "io/model.h"

namespace lightproof::internal {

Model import_ply(const Path& file, const ImportTarget& target);

}  // namespace lightproof::internal
