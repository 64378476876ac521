// Random numbers as pure functions of their keys, so that no result depends on the order of work.
#pragma once

#include "core/vector.h"

namespace lightproof {

// A bijection with good avalanche; the constants are those of Wellons' "lowbias32".
template <class Word>
LP_HD Word mix_bits(Word x) {
  x = (x ^ (x >> 16U)) * 0x7feb352dU;
  x = (x ^ (x >> 15U)) * 0x846ca68bU;
  return x ^ (x >> 16U);
}

// A new seed for the stream that `keys` name within `seed`.
template <class Word, class... Keys>
LP_HD Word hash(Word seed, Keys... keys) {
  ((seed = mix_bits(seed ^ Word(mix_bits(static_cast<uint32_t>(keys) + 0x9e3779b9U))) + 0x85ebca6bU), ...);
  return seed;
}

// Everything random starts from the user's seed and one of these, so that no two uses share numbers.
enum class Stream : uint8_t { kReference, kPilot, kRealtime };

inline uint32_t stream_seed(uint64_t user_seed, Stream stream) {
  return hash(0x243f6a88U, user_seed, user_seed >> 32U, stream);
}

LP_HD uint32_t reverse_bits(uint32_t x) {
#ifdef __CUDA_ARCH__
  return __brev(x);
#else
  x = ((x & 0x55555555U) << 1U) | ((x >> 1U) & 0x55555555U);
  x = ((x & 0x33333333U) << 2U) | ((x >> 2U) & 0x33333333U);
  x = ((x & 0x0f0f0f0fU) << 4U) | ((x >> 4U) & 0x0f0f0f0fU);
  return __builtin_bswap32(x);
#endif
}

// Owen-scrambled Sobol points, padded in pairs of dimensions: Burley 2020, "Practical Hash-based Owen Scrambling".
class SobolSampler {
 public:
  SobolSampler() = default;
  // Point `index` of the scramble that `seed` names.
  LP_HD SobolSampler(uint32_t seed, uint32_t index) : seed_(seed), reversed_index_(reverse_bits(index)) {}

  LP_HD Vec2<uint32_t> next_bits() {
    const uint32_t seed = hash(seed_, dimension_++);
    const uint32_t index = reverse_bits(permute(reversed_index_, seed));
    return {reverse_bits(permute(index, mix_bits(seed + 1))),
            reverse_bits(permute(pascal_product(index), mix_bits(seed + 2)))};
  }

  LP_HD Float2 next_2d() {
    const Vec2<uint32_t> bits = next_bits();
    return {to_unit(bits.x), to_unit(bits.y)};
  }

  // A seed for choices that gain nothing from stratification.
  LP_HD uint32_t next_seed() { return hash(seed_, dimension_++, reversed_index_); }

 private:
  // Each bit is flipped by a hash of those below it.
  static LP_HD uint32_t permute(uint32_t x, uint32_t seed) {
    x += seed;
    x ^= x * 0x6c50b47cU;
    x ^= x * 0xb82f1e52U;
    x ^= x * 0xc7afe638U;
    return x ^ (x * 0x8d22f6e6U);
  }

  // Sobol's second generator matrix is Pascal's triangle modulo 2, which factors into five shifts.
  static LP_HD uint32_t pascal_product(uint32_t x) {
    x ^= (x & 0xaaaaaaaaU) >> 1U;
    x ^= (x & 0xccccccccU) >> 2U;
    x ^= (x & 0xf0f0f0f0U) >> 4U;
    x ^= (x & 0xff00ff00U) >> 8U;
    return x ^ (x >> 16U);
  }

  uint32_t seed_ = 0;
  uint32_t reversed_index_ = 0;
  uint32_t dimension_ = 0;
};

}  // namespace lightproof
