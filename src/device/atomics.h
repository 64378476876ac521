// The items of a kernel cooperate only through these atomics. They commute, so results do not depend on timing.
#pragma once

#include <atomic>
#include <cstdint>

#include "platform/compiler.h"

namespace lightproof::internal {

// Increments `count` and returns a slot in the list. Neighbouring threads that join one list get neighbouring slots.
LP_HD int atomic_append(int& count) {
#ifdef __CUDA_ARCH__
  const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(&count));
  const int before_me = __popc(peers & ((1U << threadIdx.x % 32) - 1));
  return __shfl_sync(peers, before_me == 0 ? atomicAdd(&count, __popc(peers)) : 0, __ffs(peers) - 1) + before_me;
#else
  return std::atomic_ref(count).fetch_add(1, std::memory_order_relaxed);
#endif
}

// The sum wraps round, so negative amounts work too. A warp's threads that add to one target share one atomic.
LP_HD void atomic_add(unsigned long long& target, unsigned long long amount) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const unsigned peers = __match_any_sync(__activemask(), reinterpret_cast<unsigned long long>(&target));
  unsigned long long sum = 0;
  for (unsigned shift = 0; shift < 64; shift += 22) {
    sum += static_cast<unsigned long long>(__reduce_add_sync(peers, static_cast<unsigned>(amount >> shift) & 0x3fffffU))
           << shift;
  }
  if (sum != 0 && threadIdx.x % 32 == __ffs(peers) - 1) atomicAdd(&target, sum);
#elif defined(__CUDA_ARCH__)
  if (amount != 0) atomicAdd(&target, amount);
#else
  if (amount != 0) std::atomic_ref(target).fetch_add(amount, std::memory_order_relaxed);
#endif
}

LP_HD void atomic_or(uint32_t& target, uint32_t bits) {
#ifdef __CUDA_ARCH__
  if ((target & bits) != bits) atomicOr(&target, bits);
#else
  const std::atomic_ref word(target);
  if ((word.load(std::memory_order_relaxed) & bits) != bits) word.fetch_or(bits, std::memory_order_relaxed);
#endif
}

// Sets `target` if it is still 0, and returns its previous value.
LP_HD unsigned long long atomic_claim(unsigned long long& target, unsigned long long value) {
#ifdef __CUDA_ARCH__
  return target != 0 ? target : atomicCAS(&target, 0, value);
#else
  const std::atomic_ref word(target);
  unsigned long long before = word.load(std::memory_order_relaxed);
  if (before == 0) word.compare_exchange_strong(before, value, std::memory_order_relaxed);
  return before;
#endif
}

LP_HD void atomic_max(unsigned long long& target, unsigned long long value) {
#ifdef __CUDA_ARCH__
  if (value > target) atomicMax(&target, value);
#else
  const std::atomic_ref word(target);
  for (auto seen = word.load(std::memory_order_relaxed); seen < value && !word.compare_exchange_weak(seen, value);) {
  }
#endif
}

// Both numbers must be non-negative, so that they order as their bits do.
LP_HD void atomic_max(float& target, float value) {
#ifdef __CUDA_ARCH__
  if (value > target) atomicMax(reinterpret_cast<int*>(&target), __float_as_int(value));
#else
  const std::atomic_ref word(target);
  for (float seen = word.load(std::memory_order_relaxed); seen < value && !word.compare_exchange_weak(seen, value);) {
  }
#endif
}

// A Counter is a total that many items add to. It is spread over cache lines, so that cores do not contend for one.
struct Counter {
  static constexpr int kStripes = 64;
  struct alignas(64) Stripe {
    unsigned long long total = 0;
  };
  Stripe stripes[kStripes];  // NOLINT(modernize-avoid-c-arrays)

  // `item` is the caller's index in its launch.
  LP_HD void add(int item, int64_t amount) { atomic_add(stripes[(item >> 10) % kStripes].total, amount); }

  double total() const {
    double sum = 0;
    for (const Stripe& stripe : stripes) sum += static_cast<double>(stripe.total);
    return sum;
  }
};

}  // namespace lightproof::internal
