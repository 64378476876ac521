// This file reads the light grid for a subgroup of pixels.
#pragma once

#include <array>

#include "core/subgroup.h"
#include "realtime/stages/light_grid_view.h"

namespace lightproof::internal {

// The cursor walks the lists of a subgroup's cells as one. The lists are all in the scene's order and differ little, so
// every lane stays on the same light.
template <class Real>
class CellCursor {
 public:
  static constexpr uint32_t kEnd = ~0U;

  // This array holds the lights of a lane's cell that are left after sifting, as many as fit.
  using Sifted = std::array<int, 96>;

  // `cells` holds each lane's grid cell plus one, or 0 where there is no surface.
  LP_HD CellCursor(const LightGridView& grid, Bits<Real> cells) : lights_(grid.lights) {
    for (Mask<Real> pending = cells != 0U; any(pending); ++count_) {
      const auto key = get_lane<uint32_t>(cells, lowest_set_bit(lane_bits(pending)));
      const GridCell cell = grid.cells[key - 1];
      List& list = lists_[kLanes<Real> == 1 ? 0 : count_];
      list = {cells == key, cell.first, cell.first + cell.count};
      step(list);
      pending = pending && cells != key;
    }
  }

  // This cursor also skips most of the lights that miss the lanes' points, which are in view space. A cell is far
  // larger than the pixels of a warp, whose threads can test a light each. A CPU packet rejects a light as cheaply by
  // itself, so it does not sift.
  LP_HD CellCursor(const LightGridView& grid, Bits<Real> cells, const Vec3<Real>& points, Sifted& sifted)
      : CellCursor(grid, kLanes<Real> == 1 ? Bits<Real>(0U) : cells) {
    if constexpr (kLanes<Real> == 1) {
      const int members = count_bits(subgroup_ballot(true));
      sifted_ = sifted.data();
      for (uint32_t pending = subgroup_ballot(cells != 0U); pending != 0;) {
        const uint32_t key = read_lane(cells, lowest_set_bit(pending));
        const bool is_mine = cells == key;
        pending &= ~subgroup_ballot(is_mine);
        SubgroupBounds<float> bounds;
        bounds.include(points - Float3(LightGridView::kPadding * points.z), is_mine);
        bounds.include(points + Float3(LightGridView::kPadding * points.z), is_mine);
        const Box<float> box = bounds.box();
        const GridCell cell = grid.cells[key - 1];
        const int end = cell.first + cell.count;
        int place = cell.first;
        int kept = 0;
        for (; place < end && kept + members <= static_cast<int>(sifted.size()); place += members) {
          const int light = lights_[min(place + own_lane(), end - 1)];
          const bool reaches = place + own_lane() < end && LightCone(grid.cones[light]).may_reach(box);
          for (uint32_t bits = subgroup_ballot(reaches); bits != 0; bits &= bits - 1, ++kept) {
            const int passed = static_cast<int>(read_lane(light, lowest_set_bit(bits)));
            if (is_mine) sifted[kept] = passed;
          }
        }
        if (!is_mine) continue;
        lists_[0] = {true, place, end};
        sifted_count_ = kept;
      }
      step(lists_[0]);
    }
  }

  // Returns the next light, and sets `lanes` to the lanes whose cells have it.
  LP_HD uint32_t next(Mask<Real>& lanes) {
    const int count = kLanes<Real> == 1 ? 1 : count_;
    uint32_t least = kEnd;
    for (int i = 0; i < count; ++i) least = lists_[i].head < least ? lists_[i].head : least;
    least = least_in_warp(least);

    lanes = false;
    for (int i = 0; i < count && least != kEnd; ++i) {
      if (lists_[i].head != least) continue;
      lanes = kLanes<Real> == 1 ? Mask<Real>(true) : lanes || lists_[i].lanes;
      step(lists_[i]);
    }
    return least;
  }

 private:
  struct List {
    Mask<Real> lanes = false;
    int place = 0, end = 0;
    uint32_t head = kEnd;
  };

  LP_HD void step(List& list) {
    if (sifted_place_ < sifted_count_) {
      list.head = static_cast<uint32_t>(sifted_[sifted_place_++]);
    } else {
      list.head = list.place < list.end ? static_cast<uint32_t>(lights_[list.place++]) : kEnd;
    }
  }

  const int* lights_;
  std::array<List, kLanes<Real>> lists_;
  int count_ = 0;
  const int* sifted_ = nullptr;  // The sifted lights come before the rest of the list.
  int sifted_place_ = 0, sifted_count_ = 0;
};

}  // namespace lightproof::internal
