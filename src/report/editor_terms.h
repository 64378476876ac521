// This file puts places and lengths in the axes, units and words of the editor that a level was made in.
#pragma once

#include "report/report.h"
#include "scene/scene.h"

namespace lightproof::internal {

struct EditorTerms {
  std::string name;
  std::string unit;
  double units_per_m = 1;
  Transform axes;  // This turns a vector from the scene's axes to the editor's.
  std::string range_property;

  // These functions round to a tenth of a millimetre, so that a value can be typed in.
  double length(double metres) const;
  Report vector(const Double3& metres) const;
};

// A scene from no known editor gets the scene file's own terms.
const EditorTerms& terms_of(Editor editor);

// Returns the editor's name, unit and words, or null if the editor is unknown.
Report editor_report(Editor editor);

}  // namespace lightproof::internal
