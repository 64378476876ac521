// The few ways in which the items of a kernel cooperate. All commute, so results do not depend on timing.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/platform.h"

namespace lightproof {

// Gives the value from before.
LP_HD int atomic_add(int& target, int amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(&target, amount);
#else
  return std::atomic_ref(target).fetch_add(amount, std::memory_order_relaxed);
#endif
}

LP_HD void atomic_or(uint32_t& target, uint32_t bits) {
#ifdef __CUDA_ARCH__
  atomicOr(&target, bits);
#else
  const std::atomic_ref word(target);
  if ((word.load(std::memory_order_relaxed) & bits) != bits) word.fetch_or(bits, std::memory_order_relaxed);
#endif
}

// For numbers that are not negative, which order as their bits do.
LP_HD void atomic_max(float& target, float value) {
#ifdef __CUDA_ARCH__
  atomicMax(reinterpret_cast<int*>(&target), __float_as_int(value));
#else
  const std::atomic_ref word(target);
  for (float seen = word.load(std::memory_order_relaxed); seen < value && !word.compare_exchange_weak(seen, value);) {
  }
#endif
}

// A total that many items add to. It is spread over cache lines, so that cores do not queue for one.
struct Counter {
  static constexpr int kStripes = 64;
  struct alignas(64) Stripe {
    unsigned long long total = 0;
  };
  Stripe stripes[kStripes];  // NOLINT(modernize-avoid-c-arrays)

  // `item` is the caller's index in its launch.
  LP_HD void add(int item, int amount) {
    unsigned long long& total = stripes[(item >> 10) % kStripes].total;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    const unsigned warp = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(this));
    const unsigned sum = __reduce_add_sync(warp, static_cast<unsigned>(amount));
    if (sum != 0 && threadIdx.x % 32 == __ffs(warp) - 1) atomicAdd(&total, sum);
#elif defined(__CUDA_ARCH__)
    if (amount != 0) atomicAdd(&total, amount);
#else
    if (amount != 0) std::atomic_ref(total).fetch_add(amount, std::memory_order_relaxed);
#endif
  }

  double total() const {
    double sum = 0;
    for (const Stripe& stripe : stripes) sum += static_cast<double>(stripe.total);
    return sum;
  }
};

}  // namespace lightproof
