// This file defines keyframes and the node hierarchy that they animate.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/geometry.h"

namespace lightproof::internal {

// A key holds a number, a vector or a quaternion (x, y, z, w).
using KeyValue = std::array<double, 4>;

enum class Interpolation : uint8_t { kStep, kLinear, kCubic };

// A Track is a value over time. It is constant before its first key and after its last.
struct Track {
  std::vector<double> times_s;
  // A cubic track has three entries for each key, as in glTF: incoming tangent, value, outgoing tangent.
  std::vector<KeyValue> values;
  Interpolation interpolation = Interpolation::kLinear;

  static Track constant(const KeyValue& value) { return {{0}, {value}}; }
  static Track constant(const Double3& v) { return constant(KeyValue{v.x, v.y, v.z, 0}); }

  bool varies() const { return times_s.size() > 1; }
  double number_at(double time_s, double if_empty) const;
  Double3 vector_at(double time_s, const Double3& if_empty) const;
  Transform rotation_at(double time_s) const;
};

// A Node's transform within its parent is translation x Euler angles x rotation x scale x `fixed`.
struct Node {
  int parent = -1;  // A parent always comes earlier in the list.
  Track translation;
  // These angles turn about x, then y, then z. Unlike a quaternion, they can express several whole turns.
  Track euler_degrees;
  Track rotation;
  Track scale;
  Transform fixed;
  std::string name;

  bool varies() const { return translation.varies() || euler_degrees.varies() || rotation.varies() || scale.varies(); }
  Transform at(double time_s) const;
};

// Returns the quaternion that turns -z to `direction`, and +y as near to `up` as it can.
KeyValue aim(const Double3& direction, const Double3& up);

}  // namespace lightproof::internal
