#include "realtime/stages/light_grid.h"

#include <fmt/format.h>

#include "core/error.h"

namespace lightproof::internal {
namespace {

constexpr double kMaxItems = std::numeric_limits<int>::max();

}  // namespace

LightGridShape grid_shape(const DeferredSettings& settings, const LightGridContents& contents) {
  return {.column_pixels = settings.grid_column_pixels,
          .slices = settings.grid_slices,
          .capacity_per_cell = settings.grid_capacity_per_cell,
          .contents = contents,
          .near_m = settings.grid_near_cm * kMetresPerCm,
          .far_m = settings.grid_far_cm * kMetresPerCm,
          .first_come_first_served = settings.grid_first_come != 0};
}

IndexList list_directional_lights(const DeviceScene& scene, const std::function<bool(const Light&)>& has,
                                  Buffer<int>& storage) {
  std::vector<int> indices;
  for (int i = 0; i < scene.view().light_count; ++i) {
    const Light& light = scene.pose().lights[i];
    if (light.shape == LightShape::kDirectional && has(light)) indices.push_back(i);
  }
  storage = scene.device().upload(indices);
  return {storage.data(), static_cast<int>(indices.size())};
}

LightGrid::LightGrid(const DeviceScene& scene, const LightGridShape& shape)
    : scene_(&scene), capacity_per_cell_(shape.capacity_per_cell) {
  const Device& device = scene.device();
  const Int2 size = scene.viewport().frame_size();
  // A coarse frame keeps the game's own cells, and so overflows just as the game does.
  const int column_pixels = max(shape.column_pixels / scene.viewport().stride / kTileSize, 1) * kTileSize;
  LightGridView& grid = job_.grid;
  grid.columns = {divide_up(size.x, column_pixels), divide_up(size.y, column_pixels)};
  grid.column_pixels = column_pixels;
  grid.slices = shape.slices;
  LP_ASSERT(0 < shape.near_m && shape.near_m < shape.far_m);
  grid.near_m = shape.near_m;
  grid.inverse_near_m = 1 / shape.near_m;
  grid.slices_per_octave = static_cast<float>(shape.slices) / std::log2(shape.far_m / shape.near_m);
  job_.first_come_first_served = shape.first_come_first_served;
  job_.contents = shape.contents;
  job_.lights = scene.view().lights;
  job_.light_count = scene.view().light_count;
  if (static_cast<double>(grid.column_count()) * max(grid.slices * LightGridJob::kRuns, job_.words_per_column()) >=
      kMaxItems) {
    throw InputError("the light grid has too many cells at this size; raise r.Forward.LightGridPixelSize");
  }
  LP_ASSERT(column_pixels % kTileSize == 0);
  job_.capacity = static_cast<int64_t>(grid.cell_count()) * shape.capacity_per_cell;

  const auto cell_count = static_cast<size_t>(grid.cell_count());
  grid.cells = device.allocate(cells_, cell_count);
  grid.cell_kinds = device.allocate(cell_kinds_, cell_count);
  grid.tile_depths = device.allocate(tile_depths_, Tiling(size).tile_count());
  grid.cones = device.allocate(cones_, job_.light_count);
  job_.doors = device.allocate(doors_, job_.light_count);
  job_.column_far_m = device.allocate(column_far_m_, grid.column_count());
  job_.column_lights =
      device.allocate(column_lights_, static_cast<size_t>(grid.column_count()) * job_.words_per_column());
  job_.row_lights = device.allocate(row_lights_, static_cast<size_t>(grid.columns.y) * job_.words_per_column());
  job_.column_words =
      device.allocate(column_words_, static_cast<size_t>(grid.column_count()) * job_.summaries_per_column());
  job_.run_starts = device.allocate(run_starts_, cell_count * LightGridJob::kRuns + 1);
  job_.entry_count = device.allocate(entry_count_, 1);
}

void LightGrid::build(const GBufferView& gbuffer, float least_illuminance_lux, StageTimer& timer) {
  const Device& device = scene_->device();
  const int run_count = job_.grid.cell_count() * LightGridJob::kRuns;
  job_.gbuffer = gbuffer;
  job_.least_illuminance_lux = least_illuminance_lux;
  timer.time("light grid: cull", [&] {
    column_far_m_.clear();
    column_words_.clear();
    cell_kinds_.clear();
    entry_count_.clear();
    device.launch(gbuffer.tiling.tile_count(), MeasureTileDepths{job_});
    device.launch(job_.light_count, BoundLights{job_});
    device.launch(job_.grid.columns.y * job_.words_per_column(), CullToRows{job_});
    device.launch(job_.grid.column_count() * job_.words_per_column(), CullToColumns{job_});
    device.launch(run_count, CountCellLights{job_});
    device.backend().exclusive_scan(run_starts_.data(), run_starts_.size());
  });

  // The capacity that the settings allow may be vast, so only the part in use is allocated.
  const double entries = entry_count_.read().front().total();
  if (entries >= kMaxItems)
    throw InputError("the light grid cannot list so many lights in every cell; give them a range");
  most_entries_ = max(most_entries_.value_or(0), entries);
  const auto needed = static_cast<size_t>(min(entries, static_cast<double>(job_.capacity)));
  if (entries_.size() < needed) job_.grid.lights = device.allocate(entries_, needed);
  timer.time("light grid: fill", [&] { device.launch(run_count, FillCells{job_}); });
}

void LightGrid::report_overflow(std::vector<std::string>& warnings) const {
  const double wanted = wanted_entries_per_cell();
  if (!most_entries_ || wanted <= capacity_per_cell_) return;
  warnings.push_back(
      fmt::format("the light grid overflowed and dropped {:.1f}% of its entries; "
                  "r.Forward.MaxCulledLightsPerCell={:.0f} would hold them all",
                  100 * (1 - capacity_per_cell_ / wanted), std::ceil(wanted)));
}

}  // namespace lightproof::internal
