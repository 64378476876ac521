// This file owns and builds the light grid.
#pragma once

#include <optional>

#include "device/device_scene.h"
#include "device/stage_timer.h"
#include "realtime/stages/light_grid_kernels.h"
#include "realtime/stages/settings.h"

namespace lightproof::internal {

struct LightGridShape {
  int column_pixels = 64;
  int slices = 32;
  int capacity_per_cell = 32;
  LightGridContents contents;
  float near_m = 0.5f, far_m = 1000;
  bool first_come_first_served = false;
};

// Returns the shape that the grid's settings ask for.
LightGridShape grid_shape(const DeferredSettings& settings, const LightGridContents& contents = {});

// Lists the directional lights that `has` accepts. The list lives in `storage`.
IndexList list_directional_lights(const DeviceScene& scene, const std::function<bool(const Light&)>& has,
                                  Buffer<int>& storage);

class LightGrid {
 public:
  LightGrid(const DeviceScene& scene, const LightGridShape& shape);

  void build(const GBufferView& gbuffer, float least_illuminance_lux, StageTimer& timer);

  const LightGridView& view() const { return job_.grid; }
  // Returns the most entries per cell that any build has wanted, or infinity before the first build. If that exceeds
  // the capacity, lights were dropped.
  double wanted_entries_per_cell() const { return most_entries_.value_or(HUGE_VAL) / job_.grid.cell_count(); }
  // Adds a warning if lights were dropped.
  void report_overflow(std::vector<std::string>& warnings) const;

 private:
  const DeviceScene* scene_;
  int capacity_per_cell_;
  Buffer<GridCell> cells_;
  Buffer<uint32_t> cell_kinds_, row_lights_, column_lights_, column_words_, run_starts_;
  Buffer<int> entries_;
  Buffer<DepthRange> tile_depths_;
  Buffer<LightCone> cones_;
  Buffer<LightDoors> doors_;
  Buffer<float> column_far_m_;
  Buffer<Counter> entry_count_;
  LightGridJob job_;
  std::optional<double> most_entries_;
};

}  // namespace lightproof::internal
