// This file defines the operations for code that is generic over its number type.
//
// `Real` is either `float`, for one pixel (a CUDA thread, or scalar CPU code), or a `Wide` (core/wide.h), for a
// packet of pixels. Generic code computes under masks, chooses with select(), and branches only on any().
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/assert.h"
#include "platform/compiler.h"

namespace lightproof::internal {

template <class Real>
struct LaneTraits {
  using Mask = typename Real::Mask;
  using Bits = typename Real::Bits;
};
template <>
struct LaneTraits<float> {
  using Mask = bool;
  using Bits = uint32_t;
};

template <class Real>
using Mask = typename LaneTraits<Real>::Mask;
template <class Real>
using Bits = typename LaneTraits<Real>::Bits;
template <class Real>
inline constexpr int kLanes = sizeof(Real) * 8 / 32;

LP_HD float select(bool mask, float a, float b) { return mask ? a : b; }
LP_HD uint32_t select(bool mask, uint32_t a, uint32_t b) { return mask ? a : b; }
LP_HD bool any(bool mask) { return mask; }
LP_HD uint32_t lane_bits(bool mask) { return mask ? 1 : 0; }
LP_HD bool is_set(bool mask, int /*lane*/) { return mask; }
LP_HD int count_set(bool mask) { return mask ? 1 : 0; }
LP_HD float lane_sum(float x) { return x; }
LP_HD float lane_max(float x) { return x; }
LP_HD uint32_t lane_union(uint32_t bits) { return bits; }
// Rounds a non-negative number down to an integer.
LP_HD uint32_t to_whole(float x) { return static_cast<uint32_t>(x); }
LP_HD float gather(const float* values, uint32_t index) { return values[index]; }

// Acts like any(), except that a CUDA warp votes as a whole, which keeps its threads on the same light.
LP_HD bool any_nearby(bool mask) {
#ifdef __CUDA_ARCH__
  return __any_sync(__activemask(), mask);
#else
  return mask;
#endif
}

#ifdef __CUDA_ARCH__
LP_HD float min(float a, float b) { return fminf(a, b); }
LP_HD float max(float a, float b) { return fmaxf(a, b); }
LP_HD float rsqrt(float x) { return rsqrtf(x); }
LP_HD float floor(float x) { return floorf(x); }
LP_HD float rounded_product(float a, float b) { return __fmul_rn(a, b); }
#else
inline float min(float a, float b) { return a < b ? a : b; }
inline float max(float a, float b) { return a > b ? a : b; }
inline float rsqrt(float x) { return 1.0f / ::sqrtf(x); }
inline float floor(float x) { return ::floorf(x); }
// Returns a product that the compiler cannot fuse into a multiply-add.
inline float rounded_product(float a, float b) { return ::fmaf(a, b, 0); }
#endif
LP_HD int min(int a, int b) { return a < b ? a : b; }
LP_HD int max(int a, int b) { return a > b ? a : b; }
LP_HD double min(double a, double b) { return a < b ? a : b; }
LP_HD double max(double a, double b) { return a > b ? a : b; }
LP_HD float multiply_add(float a, float b, float c) { return ::fmaf(a, b, c); }
LP_HD float abs(float x) { return ::fabsf(x); }
LP_HD double abs(double x) { return ::fabs(x); }
LP_HD float sqrt(float x) { return ::sqrtf(x); }
LP_HD double sqrt(double x) { return ::sqrt(x); }
LP_HD double rsqrt(double x) { return 1.0 / ::sqrt(x); }
LP_HD float atan2(float y, float x) { return ::atan2f(y, x); }
LP_HD float cbrt(float x) { return ::cbrtf(x); }
LP_HD float log1p(float x) { return ::log1pf(x); }
LP_HD float pow(float x, float y) { return ::powf(x, y); }

// Maps the top 24 bits to a number in [0, 1).
LP_HD float to_unit(uint32_t bits) { return static_cast<float>(bits >> 8U) * 0x1p-24f; }

// A struct of 32-bit fields and its packet form hold the same fields in the same order, so a lane can be copied between
// them without naming the fields. The compiler can check only the ratio of their sizes, which a missing field, or a
// bool in place of a mask, would break.
template <class Packet, class One>
inline constexpr bool kIsPacketOf =
    std::is_trivially_copyable_v<Packet> && std::is_trivially_copyable_v<One> && sizeof(One) % 4 == 0 &&
    sizeof(Packet) % sizeof(One) == 0 && std::has_single_bit(sizeof(Packet) / sizeof(One)) &&
    sizeof(Packet) / sizeof(One) <= 16;

template <class Packet, class One>
LP_HD void set_lane(Packet& packet, int lane, const One& value) {
  if constexpr (std::is_same_v<Packet, One>) {
    packet = value;
  } else {
    static_assert(kIsPacketOf<Packet, One>);
    constexpr size_t kStride = 4 * (sizeof(Packet) / sizeof(One));
    for (size_t field = 0; field < sizeof(One) / 4; ++field) {
      std::memcpy(reinterpret_cast<char*>(&packet) + field * kStride + 4 * static_cast<size_t>(lane),
                  reinterpret_cast<const char*>(&value) + 4 * field, 4);
    }
  }
}

template <class One, class Packet>
LP_HD One get_lane(const Packet& packet, int lane) {
  if constexpr (std::is_same_v<Packet, One>) {
    return packet;
  } else {
    static_assert(kIsPacketOf<Packet, One>);
    constexpr size_t kStride = 4 * (sizeof(Packet) / sizeof(One));
    One value{};
    for (size_t field = 0; field < sizeof(One) / 4; ++field) {
      std::memcpy(reinterpret_cast<char*>(&value) + 4 * field,
                  reinterpret_cast<const char*>(&packet) + field * kStride + 4 * static_cast<size_t>(lane), 4);
    }
    return value;
  }
}

template <class One>
float get_field(const One& record, size_t field) {
  float value = 0;
  std::memcpy(&value, reinterpret_cast<const char*>(&record) + 4 * field, 4);
  return value;
}

// load() and store() read and write consecutive floats, at any alignment.
template <class Real>
LP_HD Real load(const float* values) {
  if constexpr (kLanes<Real> == 1) {
    return *values;
  } else {
    return Real::load(values);
  }
}
LP_HD void store(float* values, float x) { *values = x; }

// Calls `visit(lane)` for each set lane of `mask`. Generic code uses it for table look-ups and other scalar work.
template <class Real, class Visit>
LP_HD void for_each_lane(Mask<Real> mask, Visit visit) {
  if constexpr (kLanes<Real> == 1) {
    if (mask) visit(0);
  } else {
    for (uint32_t bits = lane_bits(mask); bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
  }
}

// Gathers `records[index]` for each active lane into a packet with the same fields. The loop is over records rather
// than lanes, since lanes often share a record, and a whole field can then be written at once.
template <class Packet, class Real, class One>
LP_HD void fetch(Packet& packet, const One* records, Bits<Real> index, Mask<Real> active) {
  if constexpr (kLanes<Real> == 1) {
    if (active) set_lane(packet, 0, One(records[index]));
  } else {
    static_assert(kIsPacketOf<Packet, One> && sizeof(Packet) == sizeof(One) * kLanes<Real>);
    constexpr size_t kFields = sizeof(One) / 4;
    auto fields = std::bit_cast<std::array<Real, kFields>>(packet);
    while (any(active)) {
      const auto key = get_lane<uint32_t>(index, std::countr_zero(lane_bits(active)));
      const Mask<Real> sharing = index == key;
      [&]<size_t... kField>(std::index_sequence<kField...>) {
        ((fields[kField] = select(sharing, Real(get_field(records[key], kField)), fields[kField])), ...);
      }(std::make_index_sequence<kFields>());
      active = active && !sharing;
    }
    packet = std::bit_cast<Packet>(fields);
  }
}

}  // namespace lightproof::internal
