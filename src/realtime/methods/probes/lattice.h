// A lattice is a regular grid of cubes in render space.
#pragma once

#include "core/geometry.h"

namespace lightproof::internal::probes {

LP_HD Int3 floor_of(const Float3& v) {
  const auto whole = [](float x) { return static_cast<int>(floor(clamp(x, -1e9f, 1e9f))); };
  return {whole(v.x), whole(v.y), whole(v.z)};
}

struct Lattice {
  Float3 origin;
  Int3 size;
  float spacing_m = 1;

  LP_HD int count() const { return size.x * size.y * size.z; }
  LP_HD Int3 cell(int index) const { return {index % size.x, index / size.x % size.y, index / size.x / size.y}; }
  LP_HD int index(Int3 cell) const { return (cell.z * size.y + cell.y) * size.x + cell.x; }
  LP_HD bool contains(Int3 cell) const { return min_component(cell) >= 0 && min_component(size - cell) > 0; }
  LP_HD Int3 nearest(Int3 cell) const { return min(max(cell, Int3()), size - Int3(1)); }

  LP_HD Float3 centre(Int3 cell) const { return origin + (Float3(cell) + Float3(0.5f)) * spacing_m; }
  // Returns the point's coordinates in cells, measured from the first cell's corner.
  LP_HD Float3 place_of(const Float3& point) const { return (point - origin) / spacing_m; }
};

// The sides are the six directions along the axes: +x, -x, +y and so on.
inline constexpr int kSides = 6;

LP_HD int side_of(const Float3& direction, int axis) { return 2 * axis + (direction[axis] < 0 ? 1 : 0); }

}  // namespace lightproof::internal::probes
