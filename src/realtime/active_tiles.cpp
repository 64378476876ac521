#include "realtime/active_tiles.h"

#include "realtime/gbuffer.h"

namespace lightproof::internal {

// History passes through every tile alike, so a tile whose neighbours are lit has nearly the statistics that it has in
// a whole frame, however wrong their own neighbours are.
int apron_in_tiles(const Footprint& footprint) {
  return divide_up(max(footprint.in_own_frame, footprint.for_each_earlier_frame), kTileSize);
}

ActiveTiles::ActiveTiles(const DeviceScene& scene, const Accelerator& opaque_pass, std::optional<Footprint> footprint,
                         const Schedule& schedule)
    : scene_(&scene), schedule_(schedule), tiling_(scene.viewport().frame_size()), footprint_(footprint) {
  const Viewport& viewport = scene.viewport();
  const bool moves = scene.scene().changes_between(schedule.time_of(0), schedule.end_time_s) &&
                     (scene.has_moving_instances() || camera_moves(scene.scene(), viewport.camera));
  // Resampling a moving history spreads it by an amount that no footprint bounds.
  if (viewport.is_whole() || (viewport.is_crop() && footprint && (moves || footprint->is_approximate)))
    footprint_.reset();
  if (footprint_ && moves) find_points(opaque_pass);
}

void ActiveTiles::find_points(const Accelerator& opaque_pass) {
  constexpr int kStep = kTileSize / 2;
  GBuffer gbuffer(*scene_);
  gbuffer.fill(opaque_pass.tracer(), false);
  const Device& device = scene_->device();
  const std::vector<Float4> positions = device.download(gbuffer.view().position, tiling_.padded_count());
  const std::vector<int> instances = device.download(gbuffer.view().instance, tiling_.padded_count());
  const Viewport& viewport = scene_->viewport();
  for (int y = kStep / 2; y < viewport.image_size().y; y += kStep) {
    for (int x = kStep / 2; x < viewport.image_size().x; x += kStep) {
      const int index = tiling_.index(viewport.frame_pixel({x, y}));
      const int instance = instances[index];
      if (instance == kNone || scene_->pose().render_from_instance[instance].determinant() == 0) continue;
      points_.push_back(
          {instance, scene_->pose().render_from_instance[instance].inverse().point(Double3(positions[index].xyz))});
    }
  }
}

TileList ActiveTiles::in_frame(int frame) {
  if (!footprint_) return {nullptr, tiling_.tile_count()};
  const int64_t exact_tiles =
      divide_up(footprint_->in_own_frame, kTileSize) +
      int64_t{schedule_.frames - 1 - frame} * divide_up(footprint_->for_each_earlier_frame, kTileSize);
  const int apron_tiles = scene_->viewport().is_crop()
                              ? static_cast<int>(std::min<int64_t>(exact_tiles, max(tiling_.tiles.x, tiling_.tiles.y)))
                              : apron_in_tiles(*footprint_);
  const auto [list, is_new] = lists_.try_emplace(points_.empty() ? apron_tiles : frame);
  if (is_new) list->second = scene_->device().upload(list_tiles(frame, apron_tiles));
  return {list->second.data(), static_cast<int>(list->second.size())};
}

std::vector<int> ActiveTiles::list_tiles(int frame, int apron_tiles) const {
  std::vector<bool> is_active(tiling_.tile_count());
  const auto include = [&](Int2 first_pixel, Int2 last_pixel) {
    for (int y = max(first_pixel.y / kTileSize - apron_tiles, 0);
         y <= min(last_pixel.y / kTileSize + apron_tiles, tiling_.tiles.y - 1); ++y) {
      for (int x = max(first_pixel.x / kTileSize - apron_tiles, 0);
           x <= min(last_pixel.x / kTileSize + apron_tiles, tiling_.tiles.x - 1); ++x)
        is_active[y * tiling_.tiles.x + x] = true;
    }
  };
  const Viewport& viewport = scene_->viewport();
  for (const Int2 corner : viewport.windows) include(corner, corner + viewport.window_size - Int2{1, 1});

  // A window's history was gathered wherever its surfaces then were.
  const Pose pose =
      points_.empty() ? Pose() : pose_at(scene_->scene(), schedule_.time_of(frame), viewport, scene_->pose().origin);
  for (const TrackedPoint& point : points_) {
    const Float3 in_view = pose.camera.to_view(Float3(pose.render_from_instance[point.instance].point(point.position)));
    const Float2 raster = pose.camera.to_raster(in_view);
    if (in_view.z <= 0 || max(abs(raster.x), abs(raster.y)) > kMaxImageSide) continue;
    const Int2 pixel{static_cast<int>(floor(raster.x)), static_cast<int>(floor(raster.y))};
    if (tiling_.contains(pixel)) include(pixel, pixel);
  }
  std::vector<int> tiles;
  for (int tile = 0; tile < tiling_.tile_count(); ++tile) {
    if (is_active[tile]) tiles.push_back(tile);
  }
  return tiles;
}

}  // namespace lightproof::internal
