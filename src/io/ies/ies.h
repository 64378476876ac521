// This file reads photometric data in the IES LM-63 format, editions 1986 to 2019.
#pragma once

#include <string_view>
#include <vector>

#include "io/files.h"

namespace lightproof::internal {

struct IesProfile {
  std::vector<float> table;  // The table has the layout in shading/profile.h, and is scaled to a peak of 1.
  double peak_candela = 0;   // The peak includes the multiplier and the ballast factor.
  double solid_angle = 0;    // This is the table's integral over the sphere, in lumens per peak candela.
  std::vector<float> tilt_degrees, tilt_factors;
  Path tilt_file;  // This is set if the tilt data is in a separate file.

  // Some lamps give less light when they are tipped from the attitude in which they were measured.
  double tilt_factor(double degrees) const;
};

// `file` names the text in errors, and says where a TILT file is.
IesProfile parse_ies(const Path& file, std::string_view text);

}  // namespace lightproof::internal
