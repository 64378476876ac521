// These kernels compute one exposure of FLIP: Andersson, Nilsson, Akenine-Moller, Oskarsson, Astrom and Fairchild 2020,
// "FLIP: A Difference Evaluator for Alternating Images". Every filter in it is separable, or a sum of two that are.
#pragma once

#include <array>

#include "core/color.h"

namespace lightproof::internal::flip {

// The radius suits the paper's viewer, who sees 67 pixels in a degree.
inline constexpr int kRadius = 10;
// Rows are extended by their edge pixels on both sides, to a whole number of packets.
inline constexpr int kMargin = 16;

using Taps = std::array<float, kRadius + 1>;  // The taps run from the centre outwards.

struct Filters {
  Taps achromatic, red_green, blue_yellow_wide, blue_yellow_narrow;
  Taps gaussian, edge, point;  // The filter `edge` is odd, and the rest are even.
};

// The horizontal pass writes these planes.
enum Plane : uint8_t {
  kAchromatic,
  kRedGreen,
  kBlueYellowWide,
  kBlueYellowNarrow,
  kSmooth,
  kEdge,
  kPoint,
  kPlaneCount
};

// Returns XYZ, divided by the white point's.
template <class Real>
LP_HD Vec3<Real> to_relative_xyz(const Vec3<Real>& rgb) {
  return {dot(rgb, Float3(0.43389539f, 0.37624237f, 0.18986224f)),
          dot(rgb, Float3(0.21263682f, 0.71518298f, 0.07218020f)),
          dot(rgb, Float3(0.01775242f, 0.10946563f, 0.87278195f))};
}

template <class Real>
LP_HD Vec3<Real> from_relative_xyz(const Vec3<Real>& xyz) {
  return {dot(xyz, Float3(3.08034199f, -1.53739897f, -0.54294302f)),
          dot(xyz, Float3(-0.92117840f, 1.87592998f, 0.04524841f)),
          dot(xyz, Float3(0.05288129f, -0.20401121f, 1.15112991f))};
}

// Returns CIELAB, with chroma scaled by lightness for the Hunt effect.
template <class Real>
LP_HD Vec3<Real> to_hunt_lab(const Vec3<Real>& rgb) {
  constexpr float kDelta = 6.0f / 29;
  const auto compress = [](Real x) {
    return select(x > kDelta * kDelta * kDelta, cbrt(x), x / (3 * kDelta * kDelta) + 4.0f / 29);
  };
  const Vec3<Real> xyz = to_relative_xyz(rgb);
  const Real y = compress(xyz.y);
  const Real lightness = 116.0f * y - 16.0f;
  return {lightness, 5.0f * lightness * (compress(xyz.x) - y), 2.0f * lightness * (y - compress(xyz.z))};
}

// Returns the HyAB distance, compressed by a power of 0.7.
template <class Real>
LP_HD Real color_distance(const Vec3<Real>& a, const Vec3<Real>& b) {
  const Vec3<Real> d = to_hunt_lab(a) - to_hunt_lab(b);
  return pow(max(abs(d.x) + sqrt(square(d.y) + square(d.z)), kTiny), Real(0.7f));
}

struct Job {
  int row_length = 0;  // The length includes both margins.
  int rows = 0;
  Filters filters{};
  float largest_distance = 0;  // The largest distance is between green and blue.

  LP_HD size_t plane_size() const { return static_cast<size_t>(row_length) * rows; }
  LP_HD bool is_margin(int item) const {
    return item % row_length < kMargin || item % row_length >= row_length - kMargin;
  }
};

// `at(offset)` gives the value that far from the centre.
template <class Real, class At>
LP_HD Real convolve(const Taps& taps, float parity, At at) {
  Real sum = taps[0] * at(0);
  LP_UNROLL
  for (int i = 1; i <= kRadius; ++i) sum += taps[i] * (at(i) + parity * at(-i));
  return sum;
}

// This kernel takes each pixel from linear RGB to an opponent space, through the tone curve if `exposure` is positive.
// The space is YCxCz without its offsets and scales, which the filters do not notice.
struct ToOpponent : Job {
  const float* rgb = nullptr;
  float* opponent = nullptr;
  float exposure = 0;

  template <class Real>
  LP_HD void run(int item) const {
    const auto display = [&](size_t channel) {
      const Real x = load<Real>(rgb + channel * plane_size() + item);
      return saturate(exposure > 0 ? aces_curve(clamp(x * (0.6f * exposure), 0.0f, 1e6f)) : x);
    };
    const Vec3<Real> xyz = to_relative_xyz(Vec3<Real>(display(0), display(1), display(2)));
    store(opponent + item, xyz.y);
    store(opponent + plane_size() + item, xyz.x - xyz.y);
    store(opponent + 2 * plane_size() + item, xyz.y - xyz.z);
  }
};

// This kernel applies the horizontal pass of every filter at each pixel.
struct FilterRows : Job {
  const float* opponent = nullptr;
  float* planes = nullptr;

  template <class Real>
  LP_HD void run(int item) const {
    if (is_margin(item)) return;
    const auto filter = [&](Plane out, size_t channel, const Taps& taps, float parity) {
      const float* centre = opponent + channel * plane_size() + item;
      store(planes + out * plane_size() + item,
            convolve<Real>(taps, parity, [&](int i) { return load<Real>(centre + i); }));
    };
    filter(kAchromatic, 0, filters.achromatic, 1);
    filter(kRedGreen, 1, filters.red_green, 1);
    filter(kBlueYellowWide, 2, filters.blue_yellow_wide, 1);
    filter(kBlueYellowNarrow, 2, filters.blue_yellow_narrow, 1);
    filter(kSmooth, 0, filters.gaussian, 1);
    filter(kEdge, 0, filters.edge, -1);
    filter(kPoint, 0, filters.point, 1);
  }
};

// This kernel filters the columns of both images, and keeps each pixel's largest error over the exposures so far.
struct Judge : Job {
  const float* reference = nullptr;
  const float* test = nullptr;
  float* error = nullptr;

  template <class Real>
  struct Percept {
    Vec3<Real> color;
    Real edge, point;
  };

  template <class Real>
  LP_HD Percept<Real> perceive(const float* planes, int item) const {
    const int row = item / row_length;
    const auto filter = [&](Plane plane, const Taps& taps, float parity) {
      const float* column = planes + plane * plane_size() + item % row_length;
      return convolve<Real>(taps, parity, [&](int i) {
        return load<Real>(column + ptrdiff_t{clamp(row + i, 0, rows - 1)} * row_length);
      });
    };
    const Real y = filter(kAchromatic, filters.achromatic, 1);
    const Real blue_yellow =
        filter(kBlueYellowWide, filters.blue_yellow_wide, 1) + filter(kBlueYellowNarrow, filters.blue_yellow_narrow, 1);
    const Vec3<Real> rgb =
        from_relative_xyz(Vec3<Real>(y + filter(kRedGreen, filters.red_green, 1), y, y - blue_yellow));
    return {min(max(rgb, Vec3<Real>()), Vec3<Real>(1.0f)),
            sqrt(square(filter(kEdge, filters.gaussian, 1)) + square(filter(kSmooth, filters.edge, -1))),
            sqrt(square(filter(kPoint, filters.gaussian, 1)) + square(filter(kSmooth, filters.point, 1)))};
  }

  template <class Real>
  LP_HD void run(int item) const {
    constexpr float kKnee = 0.4f;
    constexpr float kErrorAtKnee = 0.95f;
    if (is_margin(item)) return;
    const Percept<Real> a = perceive<Real>(reference, item);
    const Percept<Real> b = perceive<Real>(test, item);
    const Real distance = color_distance(a.color, b.color) / largest_distance;
    const Real color = select(distance < kKnee, distance * (kErrorAtKnee / kKnee),
                              kErrorAtKnee + (distance - kKnee) * ((1 - kErrorAtKnee) / (1 - kKnee)));
    const Mask<Real> differs = max_component(abs(a.color - b.color)) > 0.0f;
    const Real feature = sqrt(max(abs(a.edge - b.edge), abs(a.point - b.point)) * (1 / std::numbers::sqrt2_v<float>));
    store(error + item, max(load<Real>(error + item), select(differs, pow(color, 1.0f - feature), Real(0))));
  }
};

}  // namespace lightproof::internal::flip
