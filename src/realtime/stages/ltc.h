// This file shades polygon lights by linearly transformed cosines (Heitz, Dupuy, Hill and Neubelt 2016).
#pragma once

#include "shading/table_layout.h"

namespace lightproof::internal {

LP_HD LtcEntry look_up_ltc(const LtcEntry* table, float alpha, float cos_view) {
  constexpr float kLast = kLtcTableSize - 1;
  const float x = safe_sqrt(1 - saturate(cos_view)) * kLast;
  const float y = sqrt(alpha) * kLast;
  const int column = min(static_cast<int>(x), kLtcTableSize - 2);
  const int row = min(static_cast<int>(y), kLtcTableSize - 2);
  const float across = x - static_cast<float>(column);
  const float down = y - static_cast<float>(row);
  const LtcEntry* entry = table + static_cast<ptrdiff_t>(row) * kLtcTableSize + column;
  return (entry[0] * (1 - across) + entry[1] * across) * (1 - down) +
         (entry[kLtcTableSize] * (1 - across) + entry[kLtcTableSize + 1] * across) * down;
}

template <class Real>
struct LtcLobe {
  Frame<Real> to_cosine;  // The axes are the rows of the matrix, and are not orthonormal.
  Real f0_albedo = 0, f90_albedo = 0;

  LP_HD Vec3<Real> albedo(const Vec3<Real>& f0, Real f90) const {
    return f0 * f0_albedo + Vec3<Real>(f90 * f90_albedo);
  }
};

// This holds one LtcEntry for each lane.
template <class Real>
struct LtcEntries {
  Real xx = 0, xz = 0, zx = 0, zz = 0, f0_albedo = 0, f90_albedo = 0;
};

template <class Real>
LP_HD LtcLobe<Real> make_ltc_lobe(const LtcEntry* table, const Vec3<Real>& normal, const Vec3<Real>& view, Real alpha) {
  const Real cos_view = dot(normal, view);
  LtcEntries<Real> e;
  for (int i = 0; i < kLanes<Real>; ++i) {
    const LtcEntry one = look_up_ltc(table, get_lane<float>(alpha, i), get_lane<float>(cos_view, i));
    set_lane(e, i, LtcEntries<float>{one.xx, one.xz, one.zx, one.zz, one.f0_albedo, one.f90_albedo});
  }
  const Vec3<Real> sideways = cross(normal, view);
  const Vec3<Real> y = select(length_squared(sideways) > 1e-10f, normalize(sideways), Frame<Real>::around(normal).y);
  const Vec3<Real> x = cross(y, normal);
  const Real sin_view = dot(x, view);
  const Vec3<Real> mirror = normal * cos_view - x * sin_view;
  const Vec3<Real> across = x * cos_view + normal * sin_view;
  return {
      {across * e.xx + mirror * (e.xz * alpha), y, (across * e.zx + mirror * e.zz) * alpha}, e.f0_albedo, e.f90_albedo};
}

// Returns an arc's angle over its sine, given its cosine. The polynomial is Abramowitz and Stegun's 4.4.45.
template <class Real>
LP_HD Real angle_over_sine(Real cosine) {
  const Real x = min(abs(cosine), 1.0f);
  const Real acute = (1.5707288f + x * (-0.2121144f + x * (0.0742610f - 0.0187293f * x))) * rsqrt(1.0f + x);
  const Mask<Real> obtuse = cosine < 0.0f;
  return any(obtuse) ? select(obtuse, kPi * rsqrt(max(1.0f - square(x), 1e-7f)) - acute, acute) : acute;
}

template <class Real>
struct Parallelogram {
  Vec3<Real> corner, a, b;

  // Evaluates Lambert's formula. The result's dot product with a normal is the form factor from the origin, if no part
  // of the shape is below that normal's horizon.
  LP_HD Vec3<Real> vector_form_factor() const {
    const Vec3<Real> opposite = corner + a + b;
    const Vec3<Real> p1 = corner + a;
    const Vec3<Real> p3 = corner + b;
    const auto inverse_length = [](const Vec3<Real>& v) { return rsqrt(max(length_squared(v), kTiny)); };
    const Real r0 = inverse_length(corner);
    const Real r1 = inverse_length(p1);
    const Real r2 = inverse_length(opposite);
    const Real r3 = inverse_length(p3);
    const auto weight = [](const Vec3<Real>& p, const Vec3<Real>& q, Real scale) {
      return scale * angle_over_sine(dot(p, q) * scale);
    };
    // Opposite edges share a cross product, and so nearly cancel before it rather than after.
    const Vec3<Real> sum = cross(corner * weight(corner, p1, r0 * r1) - opposite * weight(opposite, p3, r2 * r3), a) +
                           cross(p1 * weight(p1, opposite, r1 * r2) - p3 * weight(p3, corner, r3 * r0), b);
    return sum * select(dot(corner, cross(a, b)) >= 0.0f, Real(0.5f * kInvPi), Real(-0.5f * kInvPi));
  }
};

// A polygon is clipped at the horizon as the sphere with the same vector form factor would be (Hill and Heitz 2016).
template <class Real>
LP_HD Real clipped_form_factor(const Vec3<Real>& vector, Real along_normal) {
  const Real size = max(length(vector), kTiny);
  return size * mean_above_zero(along_normal / size, sqrt(size));
}

}  // namespace lightproof::internal
