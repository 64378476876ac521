#include "io/assimp/assimp_common.h"

#include <assimp/fast_atof.h>

#include <algorithm>
#include <charconv>

namespace lightproof::internal {

std::optional<float> parse_model_float(std::string_view word) {
  std::string digits(word.substr(word.starts_with('+') ? 1 : 0));
  std::ranges::replace(digits, ',', '.');  // Some exporters write numbers in their user's locale.
  double exact = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), exact);
  if (error != std::errc() || end != digits.data() + digits.size() || !(abs(exact) <= kLargestModelNumber)) return {};
  // Assimp's integers overflow on long runs of digits.
  constexpr size_t kMostDigits = 18;
  if (std::min(digits.find('.'), digits.size()) > kMostDigits || exact == 0) return static_cast<float>(exact);
  const float rounded = Assimp::fast_atof(digits.c_str());
  return abs(rounded - exact) <= 1e-5 * abs(exact) ? rounded : static_cast<float>(exact);
}

std::string_view take_model_word(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const std::string_view::const_iterator first = std::ranges::find_if_not(text, is_blank);
  const std::string_view word(first, std::find_if(first, text.end(), is_blank));
  text = {word.end(), text.end()};
  return word;
}

void warn_of_model(const Path& file, const ImportTarget& target, const std::string& message) {
  target.scene.warnings.insert(file.filename().string() + ": " + message);
}

int append_named_node(Model& model, Node node, const std::string& name) {
  node.name = name;
  return append(model.nodes, std::move(node));
}

Material plain_material(const Mesh& mesh) {
  Material material;
  if (!mesh.colors.empty()) material.base_color = Rgb(1);
  material.set_specular(0);
  return material;
}

// A Phong exponent n has about the highlight of alpha^2 = 2 / (n + 2) (Walter et al. 2007).
float roughness_of_phong_exponent(float exponent) { return sqrt(sqrt(2 / (exponent + 2))); }

TextureBinding bind_upright(int texture, Float2 scale, Float2 offset) {
  return {
      .texture = texture, .u_axis = {scale.x, 0}, .v_axis = {0, scale.y}, .offset = {offset.x, 1 - scale.y - offset.y}};
}

}  // namespace lightproof::internal
