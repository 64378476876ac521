// These kernels build the light grid: they cull lights to each column, count them in each cell, sum the counts, and
// fill the cells' lists.
#pragma once

#include "device/atomics.h"
#include "realtime/gbuffer_view.h"
#include "realtime/stages/light_grid_view.h"

namespace lightproof::internal {

// This holds a light's barn doors and kind, which its cone leaves out. The axes are in view space.
struct alignas(16) LightDoors {
  Float3 right, up;
  // A rect's rays stay within |x| <= slope z - half width, and likewise in y. The slope is 0 without barn doors.
  Float2 slope;
  Float2 half_size_m;
  uint32_t kinds = 0;

  // The test is conservative: it only ever errs towards true.
  LP_HD bool may_let_through(const LightCone& cone, const Box<float>& box) const {
    const auto within = [&](const Float3& side, float side_slope, float half_m) {
      const Float3 ahead = cone.axis * side_slope;
      return min(cone.farthest_along(ahead + side, box), cone.farthest_along(ahead - side, box)) >= half_m;
    };
    return slope.x == 0 || (within(right, slope.x, half_size_m.x) && within(up, slope.y, half_size_m.y));
  }
};

struct LightGridContents {
  bool stochastic_lights = true, other_lights = true;
  bool heeds_barn_doors = true;
  float background_depth_m = 0;  // Where there is no surface, the grid acts as if there were one at this depth.

  LP_HD bool has(const Light& light) const { return light.stochastic ? stochastic_lights : other_lights; }
};

struct LightGridJob {
  // A cell's lights are counted in this many runs, so that enough threads share the work.
  static constexpr int kRuns = 32;

  LightGridView grid;
  LightGridContents contents;
  GBufferView gbuffer;
  const Light* lights = nullptr;
  int light_count = 0;
  float least_illuminance_lux = 0;  // A light is left out where it is surely dimmer than this.
  int64_t capacity = 0;
  bool first_come_first_served = false;
  LightDoors* doors = nullptr;
  float* column_far_m = nullptr;
  uint32_t* row_lights = nullptr;     // Each row of columns has a bit for each light.
  uint32_t* column_lights = nullptr;  // Each column has a bit for each light.
  uint32_t* column_words = nullptr;   // A bit is set for each word of `column_lights` that is not empty.
  uint32_t* run_starts = nullptr;     // These are counts until they are summed. One more at the end holds the total.
  Counter* entry_count = nullptr;

  LP_HD int words_per_column() const { return divide_up(light_count, 32); }

  LP_HD int summaries_per_column() const { return divide_up(words_per_column(), 32); }

  // Returns the view-space bounds of `width` columns side by side, between two depths.
  LP_HD Box<float> froxel(int column, float near_m, float far_m, int width = 1) const {
    constexpr float kPadding = LightGridView::kPadding;
    const auto size = static_cast<float>(grid.column_pixels);
    const int row = column / grid.columns.x;
    const Float2 corner = Float2{static_cast<float>(column % grid.columns.x), static_cast<float>(row)} * size;
    Box<float> box;
    for (const float depth_m : {near_m * (1 - kPadding), far_m * (1 + kPadding)}) {
      box.include(gbuffer.camera.view_point(corner, depth_m));
      box.include(gbuffer.camera.view_point(corner + Float2{size * static_cast<float>(width), size}, depth_m));
    }
    return box;
  }

  LP_HD bool may_reach(int light, const Box<float>& box) const {
    const LightCone cone = grid.cones[light];
    return cone.may_reach(box) && (cone.cos_outer != 0 || doors[light].may_let_through(cone, box));
  }

  // Returns the `candidates` in one word that may reach these columns before `far_m`.
  LP_HD uint32_t cull(int word, uint32_t candidates, int column, int width, float far_m) const {
    uint32_t kept = 0;
    for (uint32_t bits = far_m > 0 ? candidates : 0; bits != 0; bits &= bits - 1) {
      const int light = 32 * word + lowest_set_bit(bits);
      const LightCone cone = grid.cones[light];
      // Only the depths that the light spans matter, which keeps the box of a slanted column tight.
      const float first_m = max(cone.position.z - cone.reach_m, 0.0f);
      const float last_m = min(cone.position.z + cone.reach_m, far_m);
      if (cone.reach_m > 0 && first_m <= last_m && may_reach(light, froxel(column, first_m, last_m, width)))
        kept |= bits & -bits;
    }
    return kept;
  }

  // Calls `visit(light)` for the lights of one run of one cell.
  template <class Visit>
  LP_HD void for_each_light(int cell, int run, Visit visit) const {
    const int column = cell / grid.slices;
    const int slice = cell % grid.slices;
    // Cells wholly behind the depth buffer stay empty.
    if (column_far_m[column] == 0 || slice > grid.slice_at(column_far_m[column])) return;
    const Box<float> box =
        froxel(column, grid.slice_start_m(slice), min(grid.slice_start_m(slice + 1), column_far_m[column]));
    const int words = words_per_column();
    for (int word = run * words / kRuns; word < (run + 1) * words / kRuns; ++word) {
      const uint32_t filled = column_words[column * summaries_per_column() + word / 32] >> (word % 32);
      word += filled == 0 ? 31 - word % 32 : lowest_set_bit(filled);
      if (filled == 0 || word >= (run + 1) * words / kRuns) continue;
      for (uint32_t bits = column_lights[static_cast<size_t>(column) * words + word]; bits != 0; bits &= bits - 1) {
        const int light = 32 * word + lowest_set_bit(bits);
        if (may_reach(light, box)) visit(light);
      }
    }
  }
};

// This kernel finds each tile's range of depths, and each column's farthest depth.
struct MeasureTileDepths : LightGridJob {
  LP_HD void operator()(int tile) const {
    DepthRange range;
    const float background_m = contents.background_depth_m;
    for (int i = 0; i < kTilePixels; ++i) {
      const float depth_m = gbuffer.depth[tile * kTilePixels + i];
      range = {min(range.near_m, depth_m > 0 ? depth_m : kInfinity),
               max(range.far_m, depth_m > 0 ? depth_m : background_m)};
    }
    grid.tile_depths[tile] = range;
    atomic_max(column_far_m[grid.column_at(gbuffer.tiling.tile_at(tile) * kTileSize)], range.far_m);
  }
};

// This kernel finds each light's cone and barn doors in view space.
struct BoundLights : LightGridJob {
  LP_HD void operator()(int index) const {
    const Light& light = lights[index];
    const Frame<float>& view = gbuffer.camera.axes;
    const bool is_rect = light.shape == LightShape::kRect;
    LightCone cone{gbuffer.camera.to_view(light.position), 0, view.to_local(light.direction),
                   is_rect ? 0 : light.cos_outer()};
    LightDoors rest{view.to_local(light.right), view.to_local(light.up), {}, {light.half_width_m, light.half_height_m}};
    const float candela = luminance(light.intensity);
    if (candela > 0 && contents.has(light) && light.shape != LightShape::kDirectional) {
      const float dim_beyond = light.falloff_exponent > 0 ? 0 : least_illuminance_lux / candela;
      cone.reach_m = 1.0001f * rsqrt(max(max(light.inverse_range_squared, dim_beyond), kTiny));
    }
    if (is_rect)
      rest.kinds = kHasRect | (light.source_texture != kNone || light.cot_half_spread > 0 ? kHasUnevenRect : 0);
    if (light.barn_door_depth_m > 0 && contents.heeds_barn_doors) {
      rest.slope = (rest.half_size_m * 2 + Float2{light.barn_door_flare_m, light.barn_door_flare_m}) *
                   (1 / light.barn_door_depth_m);
    }
    grid.cones[index] = cone;
    doors[index] = rest;
  }
};

// This kernel culls each word of lights against each row of columns, which spares the columns most of the lights.
struct CullToRows : LightGridJob {
  LP_HD void operator()(int item) const {
    const int word = item % words_per_column();
    const int first_column = item / words_per_column() * grid.columns.x;
    float far_m = 0;
    for (int x = 0; x < grid.columns.x; ++x) far_m = max(far_m, column_far_m[first_column + x]);
    // When lights are few, the columns' many threads cull them sooner.
    constexpr int kFewLights = 4096;
    const uint32_t all = ~0U >> max(32 * (word + 1) - light_count, 0);
    row_lights[item] = light_count <= kFewLights ? all : cull(word, all, first_column, grid.columns.x, far_m);
  }
};

// This kernel culls each word of lights against each column.
struct CullToColumns : LightGridJob {
  LP_HD void operator()(int item) const {
    // Neighbouring threads take the same lights, so that they read the same memory.
    const int column = item % grid.column_count();
    const int word = item / grid.column_count();
    const uint32_t bits =
        cull(word, row_lights[column / grid.columns.x * words_per_column() + word], column, 1, column_far_m[column]);
    column_lights[static_cast<size_t>(column) * words_per_column() + word] = bits;
    if (bits != 0) atomic_or(column_words[column * summaries_per_column() + word / 32], 1U << (word % 32));
  }
};

// This kernel counts the lights in each run of each cell.
struct CountCellLights : LightGridJob {
  LP_HD void operator()(int item) const {
    int count = 0;
    uint32_t kinds = 0;
    for_each_light(item / kRuns, item % kRuns, [&](int light) {
      ++count;
      kinds |= doors[light].kinds;
    });
    run_starts[item] = count;
    if (kinds != 0) atomic_or(grid.cell_kinds[item / kRuns], kinds);
    entry_count->add(item, count);
  }
};

// This kernel lists the lights in each run of each cell. If the capacity is too small, every cell loses the same share
// from the end of its list, or else the last cells lose all.
struct FillCells : LightGridJob {
  LP_HD void operator()(int item) const {
    const int cell = item / kRuns;
    const int64_t total = run_starts[static_cast<ptrdiff_t>(grid.cell_count()) * kRuns];
    const auto scale_to_capacity = [&](int64_t start) {
      if (total > capacity && !first_come_first_served) return static_cast<int>(start * capacity / total);
      return static_cast<int>(start < capacity ? start : capacity);
    };
    const uint32_t wanted_start = run_starts[static_cast<ptrdiff_t>(cell) * kRuns];
    const int first = scale_to_capacity(wanted_start);
    const int end = scale_to_capacity(run_starts[static_cast<ptrdiff_t>(cell + 1) * kRuns]);
    if (item % kRuns == 0) grid.cells[cell] = {first, end - first};
    if (run_starts[item + 1] == run_starts[item]) return;
    int place = first + static_cast<int>(run_starts[item] - wanted_start);
    for_each_light(cell, item % kRuns, [&](int light) {
      if (place < end) grid.lights[place++] = light;
    });
  }
};

}  // namespace lightproof::internal
