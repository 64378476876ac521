// Wide is the packet number type. It implements the operations of core/lanes.h on top of xsimd.
//
// The operators are friends rather than templates so that a plain float converts on either side of them.
#pragma once

#include <xsimd/xsimd.hpp>

#include "core/lanes.h"

namespace lightproof::internal {

template <class Arch>
struct Wide;
template <class Arch>
struct WideBits;

template <class Arch>
struct WideMask {
  xsimd::batch_bool<float, Arch> batch;

  WideMask(bool all = false) : batch(all) {}
  WideMask(xsimd::batch_bool<float, Arch> lanes) : batch(lanes) {}

  friend WideMask operator&&(WideMask a, WideMask b) { return a.batch & b.batch; }
  friend WideMask operator||(WideMask a, WideMask b) { return a.batch | b.batch; }
  friend WideMask operator!(WideMask a) { return ~a.batch; }
  friend bool any(WideMask a) { return xsimd::any(a.batch); }
  friend bool any_nearby(WideMask a) { return xsimd::any(a.batch); }
  friend bool is_set(WideMask a, int lane) { return ((a.batch.mask() >> lane) & 1U) != 0; }
  friend uint32_t lane_bits(WideMask a) { return static_cast<uint32_t>(a.batch.mask()); }
  friend int count_set(WideMask a) { return std::popcount(a.batch.mask()); }
  friend Wide<Arch> select(WideMask mask, Wide<Arch> a, Wide<Arch> b) {
    return xsimd::select(mask.batch, a.batch, b.batch);
  }
};

template <class Arch>
struct WideBits {
  xsimd::batch<uint32_t, Arch> batch;

  WideBits(uint32_t all = 0) : batch(all) {}
  WideBits(xsimd::batch<uint32_t, Arch> lanes) : batch(lanes) {}

  friend WideBits operator+(WideBits a, WideBits b) { return a.batch + b.batch; }
  friend WideBits operator*(WideBits a, WideBits b) { return a.batch * b.batch; }
  friend WideBits operator^(WideBits a, WideBits b) { return a.batch ^ b.batch; }
  friend WideBits operator&(WideBits a, WideBits b) { return a.batch & b.batch; }
  friend WideBits operator|(WideBits a, WideBits b) { return a.batch | b.batch; }
  friend WideBits operator<<(WideBits a, uint32_t shift) { return a.batch << static_cast<int>(shift); }
  friend WideBits select(WideMask<Arch> mask, WideBits a, WideBits b) {
    return xsimd::select(xsimd::batch_bool_cast<uint32_t>(mask.batch), a.batch, b.batch);
  }

  friend Wide<Arch> gather(const float* values, WideBits index) {
    return xsimd::batch<float, Arch>::gather(values, xsimd::bitwise_cast<int32_t>(index.batch));
  }
  friend uint32_t lane_union(WideBits a) {
    return xsimd::reduce([](auto first, auto second) { return first | second; }, a.batch);
  }
  friend WideBits operator>>(WideBits a, uint32_t shift) { return a.batch >> static_cast<int>(shift); }
  friend WideMask<Arch> operator==(WideBits a, WideBits b) { return xsimd::batch_bool_cast<float>(a.batch == b.batch); }
  friend WideMask<Arch> operator!=(WideBits a, WideBits b) { return !(a == b); }
  friend Wide<Arch> to_unit(WideBits a) {
    return xsimd::to_float(xsimd::bitwise_cast<int32_t>(a.batch >> 8)) * 0x1p-24f;
  }
};

template <class Arch>
struct Wide {
  using Mask = WideMask<Arch>;
  using Bits = WideBits<Arch>;

  xsimd::batch<float, Arch> batch;

  Wide(float all = 0) : batch(all) {}
  Wide(xsimd::batch<float, Arch> lanes) : batch(lanes) {}

  static Wide load(const float* values) { return xsimd::load_unaligned<Arch>(values); }
  friend void store(float* values, Wide a) { a.batch.store_unaligned(values); }

  friend Wide operator+(Wide a, Wide b) { return a.batch + b.batch; }
  friend Wide operator-(Wide a, Wide b) { return a.batch - b.batch; }
  friend Wide operator*(Wide a, Wide b) { return a.batch * b.batch; }
  friend Wide operator/(Wide a, Wide b) { return a.batch / b.batch; }
  friend Wide operator-(Wide a) { return -a.batch; }
  friend Wide& operator+=(Wide& a, Wide b) { return a = a + b; }
  friend Wide& operator*=(Wide& a, Wide b) { return a = a * b; }

  friend Mask operator<(Wide a, Wide b) { return a.batch < b.batch; }
  friend Mask operator<=(Wide a, Wide b) { return a.batch <= b.batch; }
  friend Mask operator>(Wide a, Wide b) { return a.batch > b.batch; }
  friend Mask operator>=(Wide a, Wide b) { return a.batch >= b.batch; }
  friend Mask operator==(Wide a, Wide b) { return a.batch == b.batch; }

  friend Bits to_whole(Wide a) { return xsimd::bitwise_cast<uint32_t>(xsimd::to_int(a.batch)); }
  friend float lane_max(Wide a) { return xsimd::reduce_max(a.batch); }
  friend float lane_sum(Wide a) { return xsimd::reduce_add(a.batch); }
  friend Wide min(Wide a, Wide b) { return xsimd::min(a.batch, b.batch); }
  friend Wide max(Wide a, Wide b) { return xsimd::max(a.batch, b.batch); }
  friend Wide multiply_add(Wide a, Wide b, Wide c) { return xsimd::fma(a.batch, b.batch, c.batch); }
  friend Wide rounded_product(Wide a, Wide b) { return multiply_add(a, b, 0.0f); }
  friend Wide abs(Wide a) { return xsimd::abs(a.batch); }
  friend Wide floor(Wide a) { return xsimd::floor(a.batch); }
  friend Wide sqrt(Wide a) { return xsimd::sqrt(a.batch); }
  friend Wide rsqrt(Wide a) { return 1.0f / sqrt(a); }
  friend Wide atan2(Wide y, Wide x) { return xsimd::atan2(y.batch, x.batch); }
  friend Wide cbrt(Wide a) { return xsimd::cbrt(a.batch); }
  friend Wide log1p(Wide a) { return xsimd::log1p(a.batch); }
  friend Wide pow(Wide a, Wide b) { return xsimd::pow(a.batch, b.batch); }
};

}  // namespace lightproof::internal
