// This file defines small vectors of floats, doubles or packets.
#pragma once

#include "core/math.h"

namespace lightproof::internal {

template <class T>
struct Vec2 {
  T x{}, y{};

  friend LP_HD Vec2 operator+(Vec2 a, Vec2 b) { return {a.x + b.x, a.y + b.y}; }
  friend LP_HD Vec2 operator-(Vec2 a, Vec2 b) { return {a.x - b.x, a.y - b.y}; }
  friend LP_HD Vec2 operator*(Vec2 a, T s) { return {a.x * s, a.y * s}; }
  friend bool operator==(Vec2, Vec2) = default;
  friend LP_HD T dot(Vec2 a, Vec2 b) { return a.x * b.x + a.y * b.y; }
};

template <class T>
struct Vec3 {
  T x{}, y{}, z{};

  Vec3() = default;
  LP_HD Vec3(T x, T y, T z) : x(x), y(y), z(z) {}
  LP_HD explicit Vec3(T all) : x(all), y(all), z(all) {}
  // The conversion is implicit only from floats to a packet, where nothing is lost.
  template <class U>
  LP_HD explicit(!std::is_class_v<T>) Vec3(const Vec3<U>& v)
    requires std::is_arithmetic_v<U>
      : x(static_cast<T>(v.x)), y(static_cast<T>(v.y)), z(static_cast<T>(v.z)) {}

  LP_HD T operator[](int axis) const { return axis == 0 ? x : (axis == 1 ? y : z); }

  friend LP_HD Vec3 operator+(const Vec3& a, const Vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend LP_HD Vec3 operator-(const Vec3& a, const Vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend LP_HD Vec3 operator*(const Vec3& a, const Vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend LP_HD Vec3 operator/(const Vec3& a, const Vec3& b) { return {a.x / b.x, a.y / b.y, a.z / b.z}; }
  friend LP_HD Vec3 operator*(const Vec3& a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  friend LP_HD Vec3 operator/(const Vec3& a, T s) { return a * (T(1) / s); }
  friend LP_HD Vec3 operator-(const Vec3& a) { return {-a.x, -a.y, -a.z}; }
  friend LP_HD Vec3& operator+=(Vec3& a, const Vec3& b) { return a = a + b; }
  friend LP_HD Vec3& operator*=(Vec3& a, const Vec3& b) { return a = a * b; }
  friend LP_HD Vec3& operator*=(Vec3& a, T s) { return a = a * s; }

  friend LP_HD T dot(const Vec3& a, const Vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  friend LP_HD Vec3 cross(const Vec3& a, const Vec3& b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  friend LP_HD Vec3 min(const Vec3& a, const Vec3& b) { return {min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)}; }
  friend LP_HD Vec3 max(const Vec3& a, const Vec3& b) { return {max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)}; }
};

template <class T>
LP_HD Vec3<T> abs(const Vec3<T>& v) {
  return {abs(v.x), abs(v.y), abs(v.z)};
}

template <class T>
LP_HD T max_component(const Vec3<T>& v) {
  return max(v.x, max(v.y, v.z));
}

template <class T>
LP_HD T min_component(const Vec3<T>& v) {
  return min(v.x, min(v.y, v.z));
}

template <class T>
LP_HD int largest_axis(const Vec3<T>& v) {
  if (v.x >= v.y && v.x >= v.z) return 0;
  return v.y >= v.z ? 1 : 2;
}

template <class T>
LP_HD T length_squared(const Vec3<T>& v) {
  return dot(v, v);
}

template <class T>
LP_HD T length(const Vec3<T>& v) {
  return sqrt(dot(v, v));
}

// The zero vector stays zero.
template <class T>
LP_HD Vec3<T> normalize(const Vec3<T>& v) {
  return v * rsqrt(max(dot(v, v), T(1e-37f)));
}

template <class Real>
LP_HD Vec3<Real> select(Mask<Real> mask, const Vec3<Real>& a, const Vec3<Real>& b) {
  return {select(mask, a.x, b.x), select(mask, a.y, b.y), select(mask, a.z, b.z)};
}

// Normalises a vector of any length that a float can hold, even if its square would overflow or underflow.
template <class Real>
LP_HD Vec3<Real> normalize_extreme(const Vec3<Real>& v) {
  return normalize(v / max(max_component(abs(v)), 1e-37f));
}

// Returns `v` mirrored about `normal`. Both point away from the surface.
template <class T>
LP_HD Vec3<T> reflect(const Vec3<T>& v, const Vec3<T>& normal) {
  return normal * (T(2) * dot(v, normal)) - v;
}

using Int2 = Vec2<int>;
using Int3 = Vec3<int>;
using Float2 = Vec2<float>;
using Float3 = Vec3<float>;
using Double3 = Vec3<double>;

// Packs a vector with a fourth float, so that one 16-byte load moves both.
struct alignas(16) Float4 {
  Float3 xyz;
  float w = 0;

  friend LP_HD Float4 operator+(const Float4& a, const Float4& b) { return {a.xyz + b.xyz, a.w + b.w}; }
  friend LP_HD Float4 operator-(const Float4& a, const Float4& b) { return {a.xyz - b.xyz, a.w - b.w}; }
  friend LP_HD Float4 operator*(const Float4& a, const Float4& b) { return {a.xyz * b.xyz, a.w * b.w}; }
  friend LP_HD Float4 operator*(const Float4& a, float s) { return {a.xyz * s, a.w * s}; }
};

// This is the packet form of Float4.
template <class Real>
struct Vec4 {
  Vec3<Real> xyz;
  Real w = 0;
};

// A Frame is an orthonormal basis.
template <class Real>
struct Frame {
  Vec3<Real> x, y, z;

  // Builds a frame about `z`, following Duff et al. 2017, "Building an Orthonormal Basis, Revisited".
  static LP_HD Frame around(const Vec3<Real>& z) {
    const Real sign = select(z.z >= 0.0f, Real(1), Real(-1));
    const Real a = -1.0f / (sign + z.z);
    const Real b = z.x * z.y * a;
    return {{1.0f + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
  }

  LP_HD Vec3<Real> to_world(const Vec3<Real>& v) const { return x * v.x + y * v.y + z * v.z; }
  LP_HD Vec3<Real> to_local(const Vec3<Real>& v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
};

}  // namespace lightproof::internal
