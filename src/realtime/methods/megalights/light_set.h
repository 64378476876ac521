// This file defines what a tile remembers of last frame's shadow rays.
#pragma once

#include <array>

#include "core/random.h"
#include "device/atomics.h"

namespace lightproof::internal::megalights {

// The set is a 128-bit Bloom filter that sets one bit in each half. It may hold a light that was never put in; that
// costs samples, but causes no bias.
template <class Real>
struct alignas(alignof(Real) < 16 ? 16 : alignof(Real)) LightSet {
  std::array<Bits<Real>, 4> words{};

  LP_HD Mask<Real> holds(int key) const {
    const uint32_t h = mix_bits(static_cast<uint32_t>(key) + 1);
    const Bits<Real> low = (h & 32U) != 0 ? words[1] : words[0];
    const Bits<Real> high = (h & 8192U) != 0 ? words[3] : words[2];
    return (low & (1U << (h & 31U))) != 0U && (high & (1U << ((h >> 8U) & 31U))) != 0U;
  }

  LP_HD void insert(int key) {
    const uint32_t h = mix_bits(static_cast<uint32_t>(key) + 1);
    atomic_or(words[(h >> 5U) & 1U], 1U << (h & 31U));
    atomic_or(words[2 + ((h >> 13U) & 1U)], 1U << ((h >> 8U) & 31U));
  }

  LP_HD void join(const LightSet& other) {
    LP_UNROLL
    for (int i = 0; i < 4; ++i) words[i] |= other.words[i];
  }
};

struct TileHistory {
  LightSet<float> visible, occluded;
  LightSet<float> visible_quadrants;  // The keys come from quadrant_key().

  LP_HD bool is_penumbra(int light) const { return visible.holds(light) && occluded.holds(light); }
};

// Quadrants are those of the unit square that a source is sampled from.
LP_HD int quadrant_key(int light, int quadrant) { return 4 * light + quadrant; }

}  // namespace lightproof::internal::megalights
