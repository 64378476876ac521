// This is weighted reservoir sampling in one pass (Chao 1982), with several slots fed by one random number.
#pragma once

#include <array>

#include "core/random.h"
#include "core/warp.h"

namespace lightproof::internal::megalights {

// Slots live in registers, so there is a fixed number. More samples take more passes over the lights.
inline constexpr int kSlotsPerPass = 4;

template <class Real>
struct Reservoir {
  struct Slot {
    Real u = 0;
    Real light = 0;  // A float holds any light's index exactly.
    Real weight = 0;
  };

  std::array<Slot, kSlotsPerPass> slots;
  Real total_weight = 0;
  Bits<Real> seed = 0U;

  // Returns a reservoir for the slots from `first_slot` onwards, out of `slot_count` in all.
  static LP_HD Reservoir start(Real u, Bits<Real> seed, int first_slot, int slot_count) {
    Reservoir reservoir{.seed = seed};
    LP_UNROLL
    for (int k = 0; k < kSlotsPerPass; ++k) {
      reservoir.slots[k].u = min((u + static_cast<float>(first_slot + k)) / static_cast<float>(slot_count), kOneBelow);
    }
    return reservoir;
  }

  // Each decision stretches a slot's number back to [0, 1), and so uses up some of its 24 bits. With `exact`, it is
  // instead turned by a fresh amount for every light: slots stay spread apart, and no bits run out.
  LP_HD void offer(int light, Real weight, bool exact) {
    total_weight += weight;
    const Real probability = weight / max(total_weight, 1e-37f);
    const Real turn = exact ? to_unit(hash(seed, light)) : Real(0);
    const Real stretch_taken = 1.0f / max(probability, kTiny);
    const Real stretch_passed = 1.0f / max(1.0f - probability, kTiny);
    LP_UNROLL
    for (Slot& slot : slots) {
      const Mask<Real> taken = (exact ? fraction(slot.u + turn) : slot.u) < probability;
      if (!exact)
        slot.u = min(select(taken, slot.u * stretch_taken, (slot.u - probability) * stretch_passed), kOneBelow);
      slot.light = select(taken, Real(static_cast<float>(light)), slot.light);
      slot.weight = select(taken, weight, slot.weight);
    }
  }
};

}  // namespace lightproof::internal::megalights
