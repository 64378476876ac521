// This file classifies tiles: the most demanding pixel of a tile decides which kernels the tile runs.
#pragma once

#include "realtime/methods/megalights/frame.h"

namespace lightproof::internal::megalights {

LP_HD uint32_t tile_light_kinds(const FrameView& frame, int tile) {
  const LightGridView& grid = frame.grid;
  const DepthRange depths = grid.tile_depths[tile];
  if (depths.far_m == 0) return 0;
  const Int2 corner = frame.gbuffer.tiling.tile_at(tile) * kTileSize;
  uint32_t kinds = 0;
  const int last = grid.cell_at(corner, depths.far_m);
  for (int cell = grid.cell_at(corner, depths.near_m); cell <= last; ++cell) kinds |= grid.cell_kinds[cell];
  return kinds;
}

LP_HD int classify_tile(const FrameView& frame, int tile) {
  const GBufferView& gbuffer = frame.gbuffer;
  if (frame.grid.tile_depths[tile].far_m == 0) return kEmptyClass;
  bool layered = false;
  for (int i = 0; i < kTilePixels && gbuffer.layers != nullptr; ++i)
    layered = layered || gbuffer.face[tile * kTilePixels + i].layered;

  // A pixel at the tile's edge may borrow lights from the next tile.
  uint32_t kinds = 0;
  const int reach = frame.settings.downsample_mode > 0 ? 1 : 0;
  const Int2 centre = gbuffer.tiling.tile_at(tile);
  for (int dy = -reach; dy <= reach; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx)
      kinds |= tile_light_kinds(frame, gbuffer.tiling.nearest_tile(centre + Int2{dx, dy}));
  }
  const int rect_level = (kinds & kHasUnevenRect) != 0 ? 2 : static_cast<int>(kinds & kHasRect);
  return (layered ? kRectLevels : 0) + rect_level;
}

// This kernel appends each tile to its class's list.
struct ClassifyTiles : FrameView {
  LP_HD void operator()(int tile) const {
    const int tile_class = classify_tile(*this, tile);
    // A warp selects lights for two tiles of the list, and does half the work if they are neighbours.
    tile_of_class(tile_class, atomic_append(class_sizes[tile_class])) = tile;
  }
};

}  // namespace lightproof::internal::megalights
