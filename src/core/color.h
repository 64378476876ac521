// This file defines the working colour space, linear Rec. 709, and conversions to and from it.
#pragma once

#include "core/vector.h"

namespace lightproof::internal {

using Rgb = Float3;

template <class T>
LP_HD T luminance(const Vec3<T>& rgb) {
  return T(0.2126) * rgb.x + T(0.7152) * rgb.y + T(0.0722) * rgb.z;
}

LP_HD Float3 to_ycocg(const Rgb& c) {
  return {0.25f * c.x + 0.5f * c.y + 0.25f * c.z, 0.5f * (c.x - c.z), 0.5f * c.y - 0.25f * (c.x + c.z)};
}

LP_HD Rgb from_ycocg(const Float3& c) { return {c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z}; }

LP_HD float srgb_to_linear(float x) { return x <= 0.04045f ? x / 12.92f : pow((x + 0.055f) / 1.055f, 2.4f); }

LP_HD float linear_to_srgb(float x) { return x <= 0.0031308f ? 12.92f * x : 1.055f * pow(x, 1 / 2.4f) - 0.055f; }

// Evaluates Narkowicz's fit of the ACES filmic curve, which passes 1 at about x = 7.2.
template <class Real>
LP_HD Real aces_curve(Real x) {
  return x * (2.51f * x + 0.03f) / (x * (2.43f * x + 0.59f) + 0.14f);
}

// Returns the colour of a black body, scaled to luminance 1.
Rgb black_body_color(double kelvin);

// Holds light, or a response to light, split by the BSDF lobe through which it left the surface.
template <class Real>
struct Lobes {
  Vec3<Real> diffuse, specular;

  LP_HD Vec3<Real> total() const { return diffuse + specular; }

  friend LP_HD Lobes operator+(const Lobes& a, const Lobes& b) {
    return {a.diffuse + b.diffuse, a.specular + b.specular};
  }
  friend LP_HD Lobes operator-(const Lobes& a, const Lobes& b) {
    return {a.diffuse - b.diffuse, a.specular - b.specular};
  }
  friend LP_HD Lobes operator*(const Lobes& a, const Vec3<Real>& s) { return {a.diffuse * s, a.specular * s}; }
  friend LP_HD Lobes operator*(const Lobes& a, Real s) { return {a.diffuse * s, a.specular * s}; }
  friend LP_HD Lobes& operator+=(Lobes& a, const Lobes& b) { return a = a + b; }
};

template <class Real>
LP_HD Lobes<Real> select(Mask<Real> mask, const Lobes<Real>& a, const Lobes<Real>& b) {
  return {select(mask, a.diffuse, b.diffuse), select(mask, a.specular, b.specular)};
}

}  // namespace lightproof::internal
