// This file finds the image that drives a property of an FBX material, and how it is laid on the mesh.
#pragma once

#include "io/fbx/fbx_document.h"

namespace lightproof::internal {

// Returns the texture of the first of these properties that has one, or null.
const FbxObject* find_fbx_texture(const FbxDocument& document, const FbxObject& material,
                                  std::initializer_list<std::string_view> properties);

// `geometry` gives the names of the UV sets, and may be null.
TextureBinding bind_fbx_texture(const FbxDocument& document, const FbxObject& material, const FbxObject& texture,
                                const FbxObject* geometry, Encoding encoding);

}  // namespace lightproof::internal
