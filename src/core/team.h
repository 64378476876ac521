// Lanes that work as one: those of a CPU's packet, or the threads of a CUDA warp.
//
// A team's lanes are its pixels. But for a while each can take a light instead, and hand the others what it finds.
// Every lane must make these calls together. The last warp of a launch may have fewer than 32.
#pragma once

#include "core/geometry.h"

namespace lightproof {

#ifdef __CUDA_ARCH__
inline constexpr unsigned kWholeWarp = ~0U;

template <class Real>
inline constexpr int kTeamSize = 32;

template <class Value>
LP_HD Value read_member(Value mine, int member) {
  return __shfl_sync(kWholeWarp, mine, member);
}

// A thread's place in its warp.
LP_HD int own_member() { return threadIdx.x % 32; }

LP_HD void write_member(uint32_t& mine, int member, uint32_t value) { mine = own_member() == member ? value : mine; }

LP_HD uint32_t least_in_warp(uint32_t x) { return __reduce_min_sync(kWholeWarp, x); }

// A bit for each member.
LP_HD uint32_t team_bits(bool mask) { return __ballot_sync(kWholeWarp, mask); }

LP_HD float team_max(float x) {
  // Flipping the other bits of a negative float makes floats order as ints do.
  const auto flip = [](int bits) { return bits ^ ((bits >> 31) & 0x7fffffff); };
  return __int_as_float(flip(__reduce_max_sync(kWholeWarp, flip(__float_as_int(x)))));
}
#else
template <class Real>
inline constexpr int kTeamSize = kLanes<Real>;

template <class Word>
uint32_t read_member(const Word& all, int member) {
  return get_lane<uint32_t>(all, member);
}

inline int own_member() { return 0; }

inline uint32_t least_in_warp(uint32_t x) { return x; }

template <class Word>
void write_member(Word& all, int member, uint32_t value) {
  set_lane(all, member, value);
}

template <class Flags>
uint32_t team_bits(Flags mask) {
  return lane_bits(mask);
}

template <class Real>
float team_max(Real x) {
  return lane_max(x);
}
#endif

// Of the points that lanes bring, one packet after another.
template <class Real>
class TeamBounds {
 public:
  LP_HD void include(const Vec3<Real>& point, Mask<Real> lanes) {
    negated_low_ = select(lanes, max(negated_low_, -point), negated_low_);
    high_ = select(lanes, max(high_, point), high_);
  }

  LP_HD Box<float> box() const { return {-greatest(negated_low_), greatest(high_)}; }

 private:
  static LP_HD Float3 greatest(const Vec3<Real>& v) { return {team_max(v.x), team_max(v.y), team_max(v.z)}; }

  Vec3<Real> negated_low_{Real(-kInfinity)}, high_{Real(-kInfinity)};
};

}  // namespace lightproof
