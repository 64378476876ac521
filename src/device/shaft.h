// A shaft is every segment from a point of one box to a point of another: Haines and Wallace 1991, "Shaft Culling for
// Efficient Ray-Cast Radiosity". The tests are conservative, and allow for their own rounding.
#pragma once

#include "device/bvh.h"

namespace lightproof::internal {

// All lanes share the start box, and each lane has its own end box.
template <class Real>
struct Shaft {
  Float3 start, start_half_size;
  Vec3<Real> end, end_half_size;

  LP_HD Shaft transformed(const Affine<float>& m) const {
    const auto map = [&]<class T>(const Vec3<T>& v) {
      return Vec3<T>(m.x) * v.x + Vec3<T>(m.y) * v.y + Vec3<T>(m.z) * v.z;
    };
    const auto map_size = [&]<class T>(const Vec3<T>& centre, const Vec3<T>& half_size) {
      const Vec3<T> v = half_size + abs(centre) * 0x1p-19f;
      return Vec3<T>(abs(m.x)) * v.x + Vec3<T>(abs(m.y)) * v.y + Vec3<T>(abs(m.z)) * v.z + abs(m.origin) * 0x1p-19f;
    };
    return {map(start) + m.origin, map_size(start, start_half_size), map(end) + m.origin, map_size(end, end_half_size)};
  }

  struct Meeting {
    Mask<Real> may_cross = false;  // At least one of the shaft's segments may cross the triangle.
    Mask<Real> all_cross = false;
  };

  LP_HD Meeting meet(const BvhTriangle& triangle, Mask<Real> active) const {
    constexpr float kRounding = 0x1p-21f;
    const Float3 normal = triangle.area_vector();
    const auto heights = [&]<class T>(const Vec3<T>& centre, const Vec3<T>& half_size) {
      const Vec3<T> offset = centre - triangle.a;
      const T middle = dot(offset, normal);
      const T spread = dot(half_size + abs(offset) * kRounding, abs(normal));
      return Vec2<T>{middle - spread, middle + spread};
    };
    const auto [lowest_start, highest_start] = heights(start, start_half_size);
    const auto [lowest_end, highest_end] = heights(end, end_half_size);
    const Mask<Real> may_fall = active && Mask<Real>(highest_start > 0) && lowest_end < 0.0f;
    const Mask<Real> may_rise = active && Mask<Real>(lowest_start < 0) && highest_end > 0.0f;
    if (!any(may_fall || may_rise)) return {};

    // A segment that rises through the triangle winds positively about each edge, and one that falls winds negatively.
    // The volume that it spans with an edge is linear in either end point. `rest` bounds the bilinear term and
    // rounding.
    const Float3 size = max(abs(triangle.b - triangle.a), abs(triangle.c - triangle.a));
    const Real rest = sum_of(start_half_size) * sum_of(end_half_size) +
                      (kRounding * sum_of(abs(start - triangle.a) + size)) * sum_of(abs(end - triangle.a) + size);
    const auto windings = [&](const Float3& from, const Float3& to) {
      const Float3 edge = to - from;
      const Vec3<Real> to_end = end - from;
      const Float3 across = cross(edge, start - from);
      const Real middle = dot(to_end, across);
      const Real spread =
          dot(end_half_size, abs(across)) + dot(abs(cross(to_end, edge)), start_half_size) + sum_of(abs(edge)) * rest;
      return Vec2<Real>{middle - spread, middle + spread};
    };
    const Vec2<Real> ab = windings(triangle.a, triangle.b);
    const Vec2<Real> bc = windings(triangle.b, triangle.c);
    const Vec2<Real> ca = windings(triangle.c, triangle.a);
    const Vec3<Real> least(ab.x, bc.x, ca.x);
    const Vec3<Real> most(ab.y, bc.y, ca.y);
    return {(may_fall && max_component(least) <= 0.0f) || (may_rise && min_component(most) >= 0.0f),
            (may_fall && Mask<Real>(lowest_start > 0) && highest_end < 0.0f && max_component(most) < 0.0f) ||
                (may_rise && Mask<Real>(highest_start < 0) && lowest_end > 0.0f && min_component(least) > 0.0f)};
  }

 private:
  template <class T>
  static LP_HD T sum_of(const Vec3<T>& v) {
    return v.x + v.y + v.z;
  }
};

// Holds a shaft's precomputed terms for slab tests against boxes. Along each axis the cross-section has an upper and a
// lower face, which move linearly from the start box to the end box, and so reach a box's faces as a ray would.
template <class Real>
class SlabShaft {
 public:
  LP_HD explicit SlabShaft(const Shaft<Real>& shaft)
      : x_(shaft.start.x, shaft.start_half_size.x, shaft.end.x, shaft.end_half_size.x),
        y_(shaft.start.y, shaft.start_half_size.y, shaft.end.y, shaft.end_half_size.y),
        z_(shaft.start.z, shaft.start_half_size.z, shaft.end.z, shaft.end_half_size.z) {}

  LP_HD Mask<Real> meets(const Float3& low, const Float3& high) const {
    const Vec3<Real> a(x_.upper.reaches(low.x), y_.upper.reaches(low.y), z_.upper.reaches(low.z));
    const Vec3<Real> b(x_.lower.reaches(high.x), y_.lower.reaches(high.y), z_.lower.reaches(high.z));
    return max(max_component(min(a, b)), 0.0f) <= min(min_component(max(a, b)), 1.0f) * (1 + 0x1p-19f);
  }

 private:
  struct Face {
    Real start = 0, inverse_travel = 0;

    // Returns the fraction of the way along the shaft at which this face reaches `place`.
    LP_HD Real reaches(float place) const { return (place - start) * inverse_travel; }
  };

  struct Faces {
    Face upper, lower;

    LP_HD Faces(float start, float start_half_size, Real end, Real end_half_size) {
      constexpr float kStill = 1e-20f;
      const float rounding = 0x1p-22f * (abs(start) + start_half_size);
      const Vec2<Real> first{start - start_half_size - rounding, start + start_half_size + rounding};
      const Vec2<Real> last{end - end_half_size, end + end_half_size};
      // Both faces must move the same way. Unless both fall, a face that would fall stays at its outermost position.
      const Mask<Real> falls = last.x < first.x - kStill && last.y < first.y - kStill;
      const auto inverse = [&](Real travel) { return 1.0f / select(falls, travel, max(travel, kStill)); };
      upper = {first.y, inverse(last.y - first.y)};
      lower = {select(falls, first.x, min(first.x, last.x)), inverse(last.x - first.x)};
    }
  };

  Faces x_, y_, z_;
};

}  // namespace lightproof::internal
