// This file imports OBJ models.
#pragma once

#include "io/model.h"

namespace lightproof::internal {

Model import_obj(const Path& file, const ImportTarget& target);

}  // namespace lightproof::internal
