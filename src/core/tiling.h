// Device buffers store pixels as 8x8 tiles in rows, with Morton order within each tile.
//
// Any aligned run of 4, 8, 16 or 32 indices is then a compact block, which suits packets and warps alike.
#pragma once

#include "core/vector.h"

namespace lightproof::internal {

inline constexpr int kTileSize = 8;
inline constexpr int kTilePixels = kTileSize * kTileSize;

// A launch may cover only these tiles of a frame.
struct TileList {
  const int* tiles = nullptr;  // The tiles are in the device's memory. This is null for the first `count` tiles.
  int count = 0;
};

struct Tiling {
  Int2 size;
  Int2 tiles;

  Tiling() = default;
  explicit Tiling(Int2 size) : size(size), tiles{divide_up(size.x, kTileSize), divide_up(size.y, kTileSize)} {}

  LP_HD int tile_count() const { return tiles.x * tiles.y; }
  // Returns a count that includes the pixels by which the last tiles overhang the image.
  LP_HD int padded_count() const { return tile_count() * kTilePixels; }
  LP_HD bool contains(Int2 p) const { return p.x >= 0 && p.y >= 0 && p.x < size.x && p.y < size.y; }

  LP_HD size_t pixel_count() const { return static_cast<size_t>(size.x) * size.y; }
  // Returns a pixel's index in one of several planes that are stored in rows, as an Image's channels are.
  LP_HD size_t in_rows(Int2 p, int plane = 0) const {
    return (static_cast<size_t>(plane) * size.y + p.y) * size.x + p.x;
  }

  LP_HD Int2 tile_at(int tile) const { return {tile % tiles.x, tile / tiles.x}; }
  // Returns the index of the tile at `t`, clamped to the image.
  LP_HD int nearest_tile(Int2 t) const { return clamp(t.y, 0, tiles.y - 1) * tiles.x + clamp(t.x, 0, tiles.x - 1); }

  LP_HD Int2 pixel(int index) const { return pixel_in(index, tiles.x); }
  static LP_HD Int2 pixel_in(int index, int tiles_across) {
    const int tile = index / kTilePixels;
    return Int2{tile % tiles_across, tile / tiles_across} * kTileSize + Int2{compact(index), compact(index >> 1)};
  }

  // An index is the sum of a part for the column and one for the row, so filters can reuse either.
  static LP_HD int column_part(int x) { return (x >> 3) * kTilePixels + spread(x); }
  LP_HD int row_part(int y) const { return (y >> 3) * tiles.x * kTilePixels + 2 * spread(y); }
  LP_HD int index(Int2 p) const { return column_part(p.x) + row_part(p.y); }

 private:
  static LP_HD int spread(int x) { return (x & 1) | ((x & 2) << 1) | ((x & 4) << 2); }
  static LP_HD int compact(int x) { return (x & 1) | ((x >> 1) & 2) | ((x >> 2) & 4); }
};

}  // namespace lightproof::internal
