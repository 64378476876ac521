#include "report/editor_terms.h"

namespace lightproof::internal {

double EditorTerms::length(double metres) const {
  constexpr double kStepsInAMetre = 1e4;
  // Adding zero turns minus zero into zero.
  return std::round(metres * kStepsInAMetre) / (kStepsInAMetre / units_per_m) + 0.0;
}

Report EditorTerms::vector(const Double3& metres) const {
  const Double3 turned = axes.vector(metres);
  return {length(turned.x), length(turned.y), length(turned.z)};
}

const EditorTerms& terms_of(Editor editor) {
  // Each editor's axes undo its glTF export. Unreal's swaps Y and Z, and Blender's turns Z up into Y up.
  static const std::map<Editor, EditorTerms> terms{
      {Editor::kUnknown, {"", "m", 1, {}, "range"}},
      {Editor::kUnreal, {"Unreal", "cm", 100, {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}, {}}, "Attenuation Radius"}},
      {Editor::kBlender, {"Blender", "m", 1, {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}, {}}, "Custom Distance"}}};
  return terms.at(editor);
}

Report editor_report(Editor editor) {
  if (editor == Editor::kUnknown) return {};
  const EditorTerms& terms = terms_of(editor);
  return {{"name", terms.name}, {"unit", terms.unit}, {"range_property", terms.range_property}};
}

}  // namespace lightproof::internal
