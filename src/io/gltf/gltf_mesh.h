// This file reads one primitive of a glTF mesh.
#pragma once

#include "io/gltf/gltf_document.h"

namespace lightproof::internal {

// The mesh has no triangles if the primitive has none. Its joints and weights are read only if it `is_skinned`.
Mesh read_gltf_primitive(const JsonValue& primitive, GltfDocument& document, bool is_skinned);

}  // namespace lightproof::internal
