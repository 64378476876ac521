#include "scene/animation.h"

#include <algorithm>
#include <numeric>

namespace lightproof::internal {
namespace {

KeyValue weighted_sum(const KeyValue& a, double a_weight, const KeyValue& b, double b_weight) {
  KeyValue sum{};
  std::ranges::transform(a, b, sum.begin(), [&](double x, double y) { return x * a_weight + y * b_weight; });
  return sum;
}

double inner_product(const KeyValue& a, const KeyValue& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

KeyValue blend_straight(const KeyValue& a, const KeyValue& b, double t) { return weighted_sum(a, 1 - t, b, t); }

// Applies Shoemake's spherical interpolation along the shorter arc. The result is not normalised.
KeyValue blend_spherical(const KeyValue& a, const KeyValue& b, double t) {
  const double cosine = inner_product(a, b);
  const double angle = std::acos(min(abs(cosine), 1 - 1e-12));
  return weighted_sum(a, std::sin((1 - t) * angle), b, std::copysign(std::sin(t * angle), cosine));
}

KeyValue evaluate(const Track& track, double time_s, KeyValue (*blend)(const KeyValue&, const KeyValue&, double)) {
  const bool cubic = track.interpolation == Interpolation::kCubic;
  const auto value = [&](size_t key) { return track.values[cubic ? 3 * key + 1 : key]; };
  const auto next = static_cast<size_t>(std::ranges::upper_bound(track.times_s, time_s) - track.times_s.begin());
  if (next == 0) return value(0);
  if (next == track.times_s.size() || track.interpolation == Interpolation::kStep) return value(next - 1);

  const double span_s = track.times_s[next] - track.times_s[next - 1];
  const double t = (time_s - track.times_s[next - 1]) / span_s;
  if (!cubic) return blend(value(next - 1), value(next), t);
  const KeyValue tangents =
      weighted_sum(track.values[3 * next - 1], t * square(1 - t), track.values[3 * next], t * t * (t - 1));
  return weighted_sum(blend_straight(value(next - 1), value(next), t * t * (3 - 2 * t)), 1, tangents, span_s);
}

Transform rotation_matrix(const KeyValue& q) {
  const Double3 axis(q[0], q[1], q[2]);
  // A cubic track may pass through zero, which is taken as no rotation.
  const double scale = 2 / max(inner_product(q, q), 1e-300);
  const auto turn = [&](const Double3& v) { return v + cross(axis, cross(axis, v) + v * q[3]) * scale; };
  return {turn({1, 0, 0}), turn({0, 1, 0}), turn({0, 0, 1}), {}};
}

Transform axis_rotation(int axis, double angle_degrees) {
  KeyValue q{0, 0, 0, std::cos(radians(angle_degrees) / 2)};
  q[axis] = std::sin(radians(angle_degrees) / 2);
  return rotation_matrix(q);
}

}  // namespace

double Track::number_at(double time_s, double if_empty) const { return vector_at(time_s, Double3(if_empty)).x; }

Double3 Track::vector_at(double time_s, const Double3& if_empty) const {
  if (values.empty()) return if_empty;
  const KeyValue v = evaluate(*this, time_s, blend_straight);
  return {v[0], v[1], v[2]};
}

Transform Track::rotation_at(double time_s) const {
  return values.empty() ? Transform() : rotation_matrix(evaluate(*this, time_s, blend_spherical));
}

Transform Node::at(double time_s) const {
  Transform result = rotation.rotation_at(time_s) * Transform::scaling(scale.vector_at(time_s, Double3(1))) * fixed;
  const Double3 angles = euler_degrees.vector_at(time_s, {});
  for (int axis = 0; axis < 3; ++axis) {
    if (angles[axis] != 0) result = axis_rotation(axis, angles[axis]) * result;
  }
  return Transform::translation(translation.vector_at(time_s, {})) * result;
}

KeyValue aim(const Double3& direction, const Double3& up) {
  const Double3 z = -normalize(direction);
  const Double3 x = normalize(cross(up, z));
  const Double3 y = cross(z, x);
  // Each row is the quaternion scaled by four times one of its components. The longest row is the most precise.
  const std::array<KeyValue, 4> rows{{{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                                      {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                                      {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                                      {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}}};
  const KeyValue& q = *std::ranges::max_element(rows, {}, [](const KeyValue& row) { return inner_product(row, row); });
  return weighted_sum(q, rsqrt(inner_product(q, q)), q, 0);
}

}  // namespace lightproof::internal
