#include "core/color.h"

namespace lightproof::internal {
namespace {

// Evaluates the CIE 1931 observer, as fitted by Wyman, Sloan and Shirley 2013, "Simple Analytic Approximations to the
// CIE XYZ Color Matching Functions".
Double3 observer_xyz(double nm) {
  const auto lobe = [nm](double peak_nm, double sharpness_below, double sharpness_above) {
    return std::exp(-0.5 * square((nm - peak_nm) * (nm < peak_nm ? sharpness_below : sharpness_above)));
  };
  return {
      0.362 * lobe(442.0, 0.0624, 0.0374) + 1.056 * lobe(599.8, 0.0264, 0.0323) - 0.065 * lobe(501.1, 0.0490, 0.0382),
      0.821 * lobe(568.8, 0.0213, 0.0247) + 0.286 * lobe(530.9, 0.0613, 0.0322),
      1.217 * lobe(437.0, 0.0845, 0.0278) + 0.681 * lobe(459.0, 0.0385, 0.0725)};
}

}  // namespace

Rgb black_body_color(double kelvin) {
  constexpr double kSecondRadiationConstantNmK = 1.438777e7;
  Double3 xyz;
  for (int step = 0; step <= 80; ++step) {
    const double nm = 380 + 5.0 * step;
    xyz += observer_xyz(nm) / (fifth_power(nm) * std::expm1(kSecondRadiationConstantNmK / (nm * kelvin)));
  }
  const Double3 rgb(dot(xyz, {3.2404542, -1.5371385, -0.4985314}), dot(xyz, {-0.9692660, 1.8760108, 0.0415560}),
                    dot(xyz, {0.0556434, -0.2040259, 1.0572252}));
  const Double3 in_gamut = max(rgb, Double3());
  return Rgb(in_gamut / luminance(in_gamut));
}

}  // namespace lightproof::internal
