// This file reads glTF's materials and their extensions.
#pragma once

#include "io/gltf/gltf_document.h"

namespace lightproof::internal {

// An absent `source` gives glTF's default material.
Material read_gltf_material(const JsonValue& source, GltfDocument& document, TextureLibrary& textures);

}  // namespace lightproof::internal
