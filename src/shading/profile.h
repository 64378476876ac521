// This file evaluates photometric (IES) tables.
//
// A table is a run of floats: its type, the counts of its vertical and horizontal angles, those angles in degrees,
// and a value for each pair, with the vertical angle changing fastest. The loader unfolds every symmetry.
#pragma once

#include "core/vector.h"

namespace lightproof::internal {

// The values match the numbering in LM-63.
enum class Photometry : uint8_t { kTypeC = 1, kTypeB = 2, kTypeA = 3 };

inline constexpr int kProfileHeaderSize = 3;

// Returns the vertical and horizontal angles, in degrees, of a unit vector given as (right, up, along the light's
// axis).
LP_HD Float2 photometric_angles(Photometry type, const Float3& d) {
  const auto angle = [](float y, float x) { return atan2(y, x) * (180 * kInvPi); };
  const auto radius = [](float a, float b) { return sqrt(a * a + b * b); };
  // Type B turns its planes about the lateral axis, and type A about the upright one.
  if (type == Photometry::kTypeB) return {angle(d.y, d.z), angle(d.x, radius(d.y, d.z))};
  if (type == Photometry::kTypeA) return {angle(d.y, radius(d.x, d.z)), angle(d.x, d.z)};
  // Type C counts from `up`, anticlockwise as seen from behind the light.
  const float horizontal = angle(-d.x, d.y);
  return {angle(radius(d.x, d.y), d.z), horizontal < 0 ? horizontal + 360 : horizontal};
}

// Interpolates the table bilinearly in the two angles. The result is zero beyond the angles that the table covers.
LP_OUTLINE float evaluate_profile(const float* table, const Float3& direction) {
  const Float2 angles = photometric_angles(static_cast<Photometry>(static_cast<int>(table[0])), direction);
  const int rows = static_cast<int>(table[1]);
  const int planes = static_cast<int>(table[2]);
  const float* vertical = table + kProfileHeaderSize;
  const float* horizontal = vertical + rows;
  constexpr float kRoundingDegrees = 1e-4f;
  if (angles.x < vertical[0] - kRoundingDegrees || angles.x > vertical[rows - 1] + kRoundingDegrees ||
      angles.y < horizontal[0] - kRoundingDegrees || angles.y > horizontal[planes - 1] + kRoundingDegrees) {
    return 0;
  }
  const int row = find_interval(vertical, rows - 1, angles.x);
  const int plane = find_interval(horizontal, planes - 1, angles.y);
  const float down = saturate((angles.x - vertical[row]) / (vertical[row + 1] - vertical[row]));
  const float across = saturate((angles.y - horizontal[plane]) / (horizontal[plane + 1] - horizontal[plane]));
  const float* value = horizontal + planes + static_cast<ptrdiff_t>(plane) * rows + row;
  return mix(mix(value[0], value[1], down), mix(value[rows], value[rows + 1], down), across);
}

}  // namespace lightproof::internal
