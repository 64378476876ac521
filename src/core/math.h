// This file defines constants and small mathematical functions, for any number type.
#pragma once

#include <limits>
#include <numbers>

#include "core/lanes.h"

namespace lightproof::internal {

inline constexpr float kPi = std::numbers::pi_v<float>;
inline constexpr float kInvPi = std::numbers::inv_pi_v<float>;
inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kOneBelow = 0x1.fffffep-1f;
// This floor keeps a denominator from zero, yet is large enough that the quotient does not overflow.
inline constexpr float kTiny = 1e-30f;

constexpr double radians(double degrees) { return degrees * std::numbers::pi / 180; }
constexpr double degrees(double radians) { return radians * 180 / std::numbers::pi; }

LP_HD int divide_up(int a, int b) { return (a + b - 1) / b; }

LP_HD int lowest_set_bit(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return std::countr_zero(bits);
#endif
}

LP_HD int count_bits(uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return std::popcount(bits);
#endif
}

template <class T>
LP_HD T square(T x) {
  return x * x;
}

template <class T>
LP_HD T fifth_power(T x) {
  return square(square(x)) * x;
}

template <class T>
LP_HD T clamp(T x, std::type_identity_t<T> low, std::type_identity_t<T> high) {
  return min(max(x, low), high);
}

template <class Real>
LP_HD Real saturate(Real x) {
  return clamp(x, 0.0f, 1.0f);
}

template <class Real>
LP_HD Real safe_sqrt(Real x) {
  return sqrt(max(x, 0.0f));
}

template <class Real>
LP_HD Real fraction(Real x) {
  return x - floor(x);
}

template <class T, class Weight>
LP_HD T mix(T a, T b, Weight t) {
  return a + (b - a) * t;
}

// Returns the mean of max(x, 0), where x is uniform within `spread` of `middle`.
template <class Real>
LP_HD Real mean_above_zero(Real middle, Real spread) {
  return select(middle >= spread, middle, square(max(middle + spread, 0.0f)) / max(4.0f * spread, kTiny));
}

template <class Real>
struct SinCos {
  Real sin, cos;
};

// Returns the sine and cosine of 2 pi `turns`, to within 2e-7, by a Taylor series about the nearest half turn.
template <class Real>
LP_HD SinCos<Real> sin_cos_turns(Real turns) {
  const Real half_turns = floor(2.0f * turns + 0.5f);
  const Real sign = 1.0f - 4.0f * fraction(0.5f * half_turns);
  const Real x = kPi * (2.0f * turns - half_turns);
  const Real xx = x * x;
  Real sine = 1.0f;
  Real cosine = 1.0f;
  LP_UNROLL
  for (int n = 12; n > 0; n -= 2) {
    sine = 1.0f - sine * xx * (1.0f / static_cast<float>(n * (n + 1)));
    cosine = 1.0f - cosine * xx * (1.0f / static_cast<float>(n * (n - 1)));
  }
  return {sign * x * sine, sign * cosine};
}

// Returns log2(1 + x) for x >= 0, to a few parts in a million however small x is.
template <class Real>
LP_HD Real log2_of_one_plus(Real x) {
#ifdef __CUDA_ARCH__
  return x < 0.03f ? x * (1.442695f + x * (-0.7213475f + x * (0.4808983f - 0.35f * x))) : __log2f(1 + x);
#else
  return log1p(x) * std::numbers::log2e_v<float>;
#endif
}

// Kahan summation is as good as a double for sums of floats, and needs neither wider lanes nor a GPU's slow doubles.
template <class T>
struct CompensatedSum {
  T total{};
  T excess{};

  LP_HD void add(const T& term) {
    const T corrected = term - excess;
    const T next = total + corrected;
    excess = (next - total) - corrected;
    total = next;
  }
};

// Returns the last index in [0, count) whose value is at most `x`, or 0 if there is none.
LP_HD int find_interval(const float* ascending, int count, float x) {
  int first = 0;
  while (count > 1) {
    const int half = count / 2;
    if (ascending[first + half] <= x) first += half;
    count -= half;
  }
  return first;
}

}  // namespace lightproof::internal
