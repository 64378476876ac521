// A subgroup is a set of lanes that work together: a CPU packet, or the threads of a CUDA warp.
//
// Each lane normally holds a pixel, but it can also take a light for a while and share what it finds with the other
// lanes. All lanes must make these calls together. The last warp of a launch may have fewer than 32 lanes.
#pragma once

#include "core/geometry.h"

namespace lightproof::internal {

#ifdef __CUDA_ARCH__
inline constexpr unsigned kWholeWarp = ~0U;

template <class Real>
inline constexpr int kSubgroupSize = 32;

template <class Value>
LP_HD Value read_lane(Value mine, int lane) {
  return __shfl_sync(kWholeWarp, mine, lane);
}

// Returns the thread's lane index in its warp.
LP_HD int own_lane() { return threadIdx.x % 32; }

LP_HD void write_lane(uint32_t& mine, int lane, uint32_t value) { mine = own_lane() == lane ? value : mine; }

// Turing has no instruction for these reductions, so there the lanes exchange their values in halves.
template <bool kLeast, class Word>
LP_HD Word extreme_in_warp(Word x) {
#if __CUDA_ARCH__ >= 800
  return kLeast ? __reduce_min_sync(kWholeWarp, x) : __reduce_max_sync(kWholeWarp, x);
#else
  const unsigned present = __ballot_sync(kWholeWarp, true);
  for (int distance = 16; distance > 0; distance /= 2) {
    const Word other = __shfl_down_sync(kWholeWarp, x, distance);
    const int source = own_lane() + distance;
    if (source < 32 && ((present >> source) & 1U) != 0 && (other < x) == kLeast) x = other;
  }
  return __shfl_sync(kWholeWarp, x, 0);
#endif
}

LP_HD uint32_t least_in_warp(uint32_t x) { return extreme_in_warp<true>(x); }

// Returns a bit for each lane, set where `mask` is true.
LP_HD uint32_t subgroup_ballot(bool mask) { return __ballot_sync(kWholeWarp, mask); }

LP_HD float subgroup_max(float x) {
  // Flipping all but the sign bit of a negative float makes floats order as ints do.
  const auto flip = [](int bits) { return bits ^ ((bits >> 31) & 0x7fffffff); };
  return __int_as_float(flip(extreme_in_warp<false>(flip(__float_as_int(x)))));
}
#else
template <class Real>
inline constexpr int kSubgroupSize = kLanes<Real>;

template <class Word>
uint32_t read_lane(const Word& all, int lane) {
  return get_lane<uint32_t>(all, lane);
}

inline int own_lane() { return 0; }

inline uint32_t least_in_warp(uint32_t x) { return x; }

template <class Word>
void write_lane(Word& all, int lane, uint32_t value) {
  set_lane(all, lane, value);
}

template <class Flags>
uint32_t subgroup_ballot(Flags mask) {
  return lane_bits(mask);
}

template <class Real>
float subgroup_max(Real x) {
  return lane_max(x);
}
#endif

// Accumulates the bounding box of the points in all of a subgroup's lanes, one packet after another.
template <class Real>
class SubgroupBounds {
 public:
  LP_HD void include(const Vec3<Real>& point, Mask<Real> lanes) {
    negated_low_ = select(lanes, max(negated_low_, -point), negated_low_);
    high_ = select(lanes, max(high_, point), high_);
  }

  LP_HD Box<float> box() const { return {-greatest(negated_low_), greatest(high_)}; }

 private:
  static LP_HD Float3 greatest(const Vec3<Real>& v) {
    return {subgroup_max(v.x), subgroup_max(v.y), subgroup_max(v.z)};
  }

  Vec3<Real> negated_low_{Real(-kInfinity)}, high_{Real(-kInfinity)};
};

}  // namespace lightproof::internal
