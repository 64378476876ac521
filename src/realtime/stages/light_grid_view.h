// The light grid lists the lights that may reach each froxel, which is one depth slice of a column of the screen.
#pragma once

#include "core/geometry.h"
#include "core/tiling.h"

namespace lightproof::internal {

// These flags say what the most expensive light of a cell needs.
enum LightKinds : uint8_t { kHasRect = 1, kHasUnevenRect = 2 };

struct alignas(8) GridCell {
  int first = 0;
  int count = 0;
};

struct IndexList {
  const int* items = nullptr;
  int count = 0;
};

struct DepthRange {
  float near_m = kInfinity;
  float far_m = 0;  // This is 0 where there is no surface.
};

// The cone bounds what a light can reach, in view space. It ignores barn doors.
struct alignas(16) LightCone {
  Float3 position;
  float reach_m = 0;  // The reach is 0 for a light that the grid leaves out.
  Float3 axis;
  float cos_outer = -2;  // The cosine is 0 for a rect.

  // The test is conservative: it only ever errs towards true.
  LP_HD bool may_reach(const Box<float>& box) const {
    if (distance_squared(box, position) > square(reach_m)) return false;
    if (cos_outer < 0) return true;
    // This compares the distance from the box's centre to the cone with the box's radius.
    const Float3 offset = box.centre() - position;
    const float across = length(cross(offset, axis));
    return across * cos_outer - dot(offset, axis) * safe_sqrt(1 - square(cos_outer)) <= 0.5f * length(box.size()) &&
           farthest_along(axis, box) > 0;
  }

  LP_HD float farthest_along(const Float3& normal, const Box<float>& box) const {
    return dot(box.centre() - position, normal) + dot(box.size() * 0.5f, abs(normal));
  }
};

struct LightGridView {
  // The padding is a share of depth. It covers the rounding of positions and of the slice that a depth falls in.
  static constexpr float kPadding = 1e-4f;

  Int2 columns;
  int column_pixels = 0;
  int slices = 0;
  // Slices are logarithmic from the near depth. The first and the last also take all that lies beyond.
  float near_m = 0, inverse_near_m = 0;
  float slices_per_octave = 0;
  GridCell* cells = nullptr;
  uint32_t* cell_kinds = nullptr;
  int* lights = nullptr;       // Each cell's lights are in the scene's order.
  LightCone* cones = nullptr;  // Each light has one cone.
  DepthRange* tile_depths = nullptr;

  LP_HD int column_count() const { return columns.x * columns.y; }
  LP_HD int cell_count() const { return column_count() * slices; }

  LP_HD int slice_at(float depth_m) const {
    return min(static_cast<int>(log2f(max(depth_m * inverse_near_m, 1.0f)) * slices_per_octave), slices - 1);
  }
  LP_HD float slice_start_m(int slice) const {
    if (slice == slices) return kInfinity;
    return slice == 0 ? 0 : near_m * exp2f(static_cast<float>(slice) / slices_per_octave);
  }

  LP_HD int column_at(Int2 pixel) const { return pixel.y / column_pixels * columns.x + pixel.x / column_pixels; }
  LP_HD int cell_at(Int2 pixel, float depth_m) const { return column_at(pixel) * slices + slice_at(depth_m); }

  // Returns the cell's last light, or -1 if it is empty.
  // Lists are in order, so any lights that overflowed come after it.
  LP_HD int last_listed(GridCell cell) const { return cell.count > 0 ? lights[cell.first + cell.count - 1] : -1; }
};

// Calls `visit(light)` for a cell's lights, and then for the directional lights, which are in no cell.
template <class Visit>
LP_HD void for_each_listed(const LightGridView& grid, GridCell cell, IndexList directional, Visit visit) {
  for (int i = 0; i < cell.count + directional.count; ++i)
    visit(i < cell.count ? grid.lights[cell.first + i] : directional.items[i - cell.count]);
}

}  // namespace lightproof::internal
