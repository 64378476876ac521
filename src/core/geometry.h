// This file defines rays, boxes and affine maps.
#pragma once

#include "core/vector.h"

namespace lightproof::internal {

// A ray covers the points origin + t direction, for t from 0 to t_max.
template <class Real>
struct Ray {
  Vec3<Real> origin, direction;
  Real t_max = kInfinity;
};

template <class Real>
LP_HD Ray<Real> select(Mask<Real> mask, const Ray<Real>& a, const Ray<Real>& b) {
  return {select(mask, a.origin, b.origin), select(mask, a.direction, b.direction), select(mask, a.t_max, b.t_max)};
}

template <class T>
struct Box {
  Vec3<T> low{T(kInfinity)};
  Vec3<T> high{T(-kInfinity)};

  LP_HD void include(const Vec3<T>& point) { include(Box{point, point}); }
  LP_HD void include(const Box& other) {
    low = min(low, other.low);
    high = max(high, other.high);
  }
  LP_HD bool empty() const { return low.x > high.x; }
  LP_HD Vec3<T> centre() const { return (low + high) * T(0.5); }
  LP_HD Vec3<T> size() const { return high - low; }
  LP_HD Vec3<T> corner(int index) const {
    return {(index & 1) != 0 ? high.x : low.x, (index & 2) != 0 ? high.y : low.y, (index & 4) != 0 ? high.z : low.z};
  }
};

template <class Real>
LP_HD Real distance_squared(const Box<float>& box, const Vec3<Real>& point) {
  return length_squared(max(max(Vec3<Real>(box.low) - point, point - box.high), Vec3<Real>()));
}

// An affine map is stored as the images of the axes and of the origin.
template <class T>
struct Affine {
  Vec3<T> x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, origin;

  static Affine translation(const Vec3<T>& offset) { return {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, offset}; }
  static Affine scaling(const Vec3<T>& s) { return {{s.x, 0, 0}, {0, s.y, 0}, {0, 0, s.z}, {}}; }

  LP_HD Vec3<T> vector(const Vec3<T>& v) const { return x * v.x + y * v.y + z * v.z; }
  LP_HD Vec3<T> point(const Vec3<T>& p) const { return vector(p) + origin; }
  // Multiplies by the transpose. To transform a normal, call this on the inverse map.
  LP_HD Vec3<T> transposed_vector(const Vec3<T>& v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }

  Box<T> box(const Box<T>& box) const {
    Box<T> result;
    for (int i = 0; i < 8 && !box.empty(); ++i) result.include(point(box.corner(i)));
    return result;
  }

  T determinant() const { return dot(x, cross(y, z)); }

  Affine inverse() const {
    const Vec3<T> a = cross(y, z) / determinant();
    const Vec3<T> b = cross(z, x) / determinant();
    const Vec3<T> c = cross(x, y) / determinant();
    Affine result{{a.x, b.x, c.x}, {a.y, b.y, c.y}, {a.z, b.z, c.z}, {}};
    result.origin = -result.vector(origin);
    return result;
  }

  Affine<float> to_float() const { return {Float3(x), Float3(y), Float3(z), Float3(origin)}; }

  friend Affine operator*(const Affine& a, const Affine& b) {
    return {a.vector(b.x), a.vector(b.y), a.vector(b.z), a.point(b.origin)};
  }
};

using Transform = Affine<double>;

}  // namespace lightproof::internal
