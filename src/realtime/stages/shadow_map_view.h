// In virtual shadow maps, each light has depth maps at every resolution, but only the pages in use exist.
#pragma once

#include "core/random.h"
#include "device/atomics.h"
#include "scene/light.h"

namespace lightproof::internal {

inline constexpr int kPageSide = 64;
inline constexpr int kPageTexels = kPageSide * kPageSide;

// A local light has six faces of a cube, each from 0 to 2 across. A directional light has one, in metres.
struct PageAddress {
  static constexpr int kParallelFace = 6;
  static constexpr int kFarthestPage = 1 << 17;

  int light = 0, face = 0;
  int level = 0;  // A texel is 2^(level - 16) wide.
  Int2 page;

  LP_HD float texel_width() const { return exp2f(static_cast<float>(level - 16)); }

  // The key is never 0. The coarsest pages sort first, so that a full pool drops the finest.
  LP_HD unsigned long long key() const {
    const auto field = [](int value, unsigned shift) { return static_cast<unsigned long long>(value) << shift; };
    return field(31 - level, 59) | field(light, 39) | field(face + 1, 36) | field(page.y + kFarthestPage, 18) |
           field(page.x + kFarthestPage, 0);
  }
  static LP_HD PageAddress of(unsigned long long key) {
    const auto field = [&](unsigned shift, unsigned bits) {
      return static_cast<int>((key >> shift) & ((1U << bits) - 1));
    };
    return {field(39, 20),
            field(36, 3) - 1,
            31 - field(59, 5),
            {field(0, 18) - kFarthestPage, field(18, 18) - kFarthestPage}};
  }
};

struct ShadowMapsView {
  bool are_on = false;
  bool is_marking = false;  // While marking, a look-up only asks for its page.

  // A hash table with open addressing holds the pages that are asked for. It is kept at most half full.
  unsigned long long* keys = nullptr;
  int* places = nullptr;  // Each key has a place in the pool, or kNone if there was no room.
  uint32_t slot_mask = 0;
  unsigned long long* marked = nullptr;  // This lists the same keys without gaps.
  int* marked_count = nullptr;
  float* depths = nullptr;

  LP_HD int capacity() const { return static_cast<int>(slot_mask / 2); }
  LP_HD uint32_t first_slot(unsigned long long key) const {
    return mix_bits(static_cast<uint32_t>(key) + mix_bits(static_cast<uint32_t>(key >> 32U))) & slot_mask;
  }

  // Returns the slot that holds the key, or else the slot where it would go.
  LP_HD uint32_t slot_of(unsigned long long key) const {
    uint32_t slot = first_slot(key);
    while (keys[slot] != key && keys[slot] != 0) slot = (slot + 1) & slot_mask;
    return slot;
  }

  // Past the table's capacity, marking gives up, and the host starts again with a larger table.
  LP_HD void mark(unsigned long long key) const {
    constexpr int kLongestSearch = 256;
    uint32_t slot = first_slot(key);
    for (int step = 0; step < kLongestSearch; ++step, slot = (slot + 1) & slot_mask) {
      const unsigned long long before = atomic_claim(keys[slot], key);
      if (before == key) return;
      if (before != 0) continue;
      if (const int place = atomic_append(*marked_count); place < capacity()) marked[place] = key;
      return;
    }
  }
};

}  // namespace lightproof::internal
