// This file converts an MTL material to the metallic-roughness model. docs/models.md gives the mapping.
#pragma once

#include "io/obj/mtl_library.h"

namespace lightproof::internal {

Material convert_mtl_material(const MtlDefinition& definition, const Path& model, const ImportTarget& target);

}  // namespace lightproof::internal
