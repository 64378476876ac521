// Random numbers are pure functions of their keys, so that no result depends on the order of work.
#pragma once

#include "core/vector.h"

namespace lightproof::internal {

// Mixes bits by a bijection with good avalanche. The constants come from Wellons' "lowbias32".
template <class Word>
LP_HD Word mix_bits(Word x) {
  x = (x ^ (x >> 16U)) * 0x7feb352dU;
  x = (x ^ (x >> 15U)) * 0x846ca68bU;
  return x ^ (x >> 16U);
}

// Derives a new seed from `seed` and `keys`. Each key is an integer, or a packet of integers.
template <class Word, class... Keys>
LP_HD Word hash(Word seed, Keys... keys) {
  ((seed = mix_bits(seed ^ Word(mix_bits(static_cast<std::conditional_t<std::is_class_v<Keys>, Keys, uint32_t>>(keys) +
                                         0x9e3779b9U))) +
           0x85ebca6bU),
   ...);
  return seed;
}

// Returns three independent numbers in [0, 1).
LP_HD Float3 three_numbers(uint32_t seed) {
  return {to_unit(mix_bits(seed + 1)), to_unit(mix_bits(seed + 2)), to_unit(mix_bits(seed + 3))};
}

// Every random sequence starts from the user's seed and one of these streams, so that no two uses share numbers.
enum class Stream : uint8_t { kReference, kPilot, kRealtime, kPaths, kPathsPilot };

inline uint32_t stream_seed(uint64_t user_seed, Stream stream) {
  return hash(0x243f6a88U, user_seed, user_seed >> 32U, stream);
}

template <class Word>
LP_HD Word reverse_bits(Word x) {
#ifdef __CUDA_ARCH__
  return __brev(x);
#else
  x = ((x & 0x55555555U) << 1U) | ((x >> 1U) & 0x55555555U);
  x = ((x & 0x33333333U) << 2U) | ((x >> 2U) & 0x33333333U);
  x = ((x & 0x0f0f0f0fU) << 4U) | ((x >> 4U) & 0x0f0f0f0fU);
  x = ((x & 0x00ff00ffU) << 8U) | ((x >> 8U) & 0x00ff00ffU);
  return (x << 16U) | (x >> 16U);
#endif
}

// Generates Owen-scrambled Sobol points, padded in pairs of dimensions: Burley 2020, "Practical Hash-based Owen
// Scrambling".
template <class Real = float>
class SobolSampler {
 public:
  using Word = Bits<Real>;

  SobolSampler() = default;
  // Starts at point `index` of the scramble that `seed` selects.
  LP_HD SobolSampler(Word seed, Word index) : seed_(seed), reversed_index_(reverse_bits(index)) {}

  // Moves the given lanes to the first dimension of point `index`.
  LP_HD void move_to(Mask<Real> lanes, Word index) {
    reversed_index_ = select(lanes, reverse_bits(index), reversed_index_);
    dimension_ = select(lanes, Word(0U), dimension_);
  }

  LP_HD Vec2<Word> next_bits() {
    const Word seed = hash(seed_, take_dimension());
    const Word index = reverse_bits(permute(reversed_index_, seed));
    return {reverse_bits(permute(index, mix_bits(seed + 1U))),
            reverse_bits(permute(pascal_product(index), mix_bits(seed + 2U)))};
  }

  LP_HD Vec2<Real> next_2d() {
    const Vec2<Word> bits = next_bits();
    return {to_unit(bits.x), to_unit(bits.y)};
  }

  // Returns a seed for choices that gain nothing from stratification.
  LP_HD Word next_seed() { return hash(seed_, take_dimension(), reversed_index_); }

 private:
  LP_HD Word take_dimension() { return dimension_ = dimension_ + 1U; }

  // Flips each bit by a hash of the bits below it.
  static LP_HD Word permute(Word x, Word seed) {
    x = x + seed;
    x = x ^ (x * 0x6c50b47cU);
    x = x ^ (x * 0xb82f1e52U);
    x = x ^ (x * 0xc7afe638U);
    return x ^ (x * 0x8d22f6e6U);
  }

  // Sobol's second generator matrix is Pascal's triangle modulo 2, which factors into five shifts.
  static LP_HD Word pascal_product(Word x) {
    x = x ^ ((x & 0xaaaaaaaaU) >> 1U);
    x = x ^ ((x & 0xccccccccU) >> 2U);
    x = x ^ ((x & 0xf0f0f0f0U) >> 4U);
    x = x ^ ((x & 0xff00ff00U) >> 8U);
    return x ^ (x >> 16U);
  }

  Word seed_ = 0U;
  Word reversed_index_ = 0U;
  Word dimension_ = 0U;
};

}  // namespace lightproof::internal
