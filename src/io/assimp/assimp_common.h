// The readers of OBJ, FBX and PLY share these conversions. docs/models.md gives the mapping of their materials.
#pragma once

#include <optional>

#include "io/model.h"

namespace lightproof::internal {

inline constexpr double kLargestModelNumber = 1e15;

// Returns the word's value, if all of it is one number. It is rounded as Assimp rounds the numbers of meshes.
std::optional<float> parse_model_float(std::string_view word);

// Removes the first word from `text`, and returns it.
std::string_view take_model_word(std::string_view& text);

void warn_of_model(const Path& file, const ImportTarget& target, const std::string& message);

// Appends a node that the file calls `name`, and returns its index.
int append_named_node(Model& model, Node node, const std::string& name);

// Returns the material of a mesh that has none. It is matte, and white if that lets vertex colours show.
Material plain_material(const Mesh& mesh);

float roughness_of_phong_exponent(float exponent);

// Returns a binding that looks up `scale` x uv + `offset`, in coordinates whose v runs up the image.
TextureBinding bind_upright(int texture, Float2 scale = {1, 1}, Float2 offset = {});

}  // namespace lightproof::internal
