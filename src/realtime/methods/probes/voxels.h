// This file represents the scene as voxels. For each of six ways that a surface can face, a voxel keeps one point of
// the outermost such surface within it: a rug, and not the floor beneath.
#pragma once

#include "device/atomics.h"
#include "realtime/methods/probes/lattice.h"
#include "shading/surface_at.h"

namespace lightproof::internal::probes {

// A point on a triangle is packed so that the outermost is the largest number, and 0 means no point.
struct VoxelPoint {
  static constexpr int kMostTriangles = (1 << 29) - 1;

  int triangle = 0;  // Triangles are numbered across the whole scene.
  Float2 barycentrics;

  // `outwards` runs from 0 to 1 across the voxel, in the direction that the surface faces.
  LP_HD unsigned long long packed(float outwards) const {
    const auto bits = [](float share, float steps) {
      return static_cast<unsigned long long>(clamp(share, 0.0f, kOneBelow) * steps);
    };
    return bits(outwards, 32) << 59U | static_cast<unsigned long long>(triangle + 1) << 30U |
           bits(barycentrics.y, 0x1p15f) << 15U | bits(barycentrics.x, 0x1p15f);
  }
  static LP_HD VoxelPoint of(unsigned long long bits) {
    return {static_cast<int>((bits >> 30U) & unsigned{kMostTriangles}) - 1,
            Float2{static_cast<float>(bits & 0x7fffU), static_cast<float>((bits >> 15U) & 0x7fffU)} * 0x1p-15f};
  }
};

struct VoxelsView {
  Lattice lattice;
  unsigned long long* points = nullptr;  // Each side of each voxel has one packed VoxelPoint.
  uint8_t* filled = nullptr;
  const int* first_triangles = nullptr;  // This holds the number of each instance's first triangle.
  int instance_count = 0;

  LP_HD Hit triangle_at(int number) const {
    int instance = 0;
    for (int count = instance_count; count > 1; count -= count / 2) {
      if (first_triangles[instance + count / 2] <= number) instance += count / 2;
    }
    return {instance, number - first_triangles[instance]};
  }

  LP_HD bool is_filled_at(const Float3& point) const {
    const Int3 cell = floor_of(lattice.place_of(point));
    return lattice.contains(cell) && filled[lattice.index(cell)] != 0;
  }

  // Returns the first filled voxel along a ray, or kNone: Amanatides and Woo 1987.
  LP_HD int march(const Ray<float>& ray) const {
    const Float3 start = lattice.place_of(ray.origin);
    const Float3& d = ray.direction;
    const Int3 step(d.x < 0 ? -1 : 1, d.y < 0 ? -1 : 1, d.z < 0 ? -1 : 1);
    const Float3 per_cell = Float3(1) / max(abs(d), Float3(1e-20f));
    Int3 cell = floor_of(start);
    Float3 next = abs(Float3(cell + max(step, Int3())) - start) * per_cell;
    while (lattice.contains(cell)) {
      if (filled[lattice.index(cell)] != 0) return lattice.index(cell);
      const int axis = largest_axis(-next);
      const Int3 along(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
      cell += along * step;
      next += Float3(along) * per_cell;
    }
    return kNone;
  }

  // Returns the surface in a filled voxel that best faces a ray. For a wall, that is its near side.
  LP_HD Hit surface_in(int voxel, const Float3& direction) const {
    unsigned long long best = 0;
    float best_facing = -2;
    for (int side = 0; side < kSides; ++side) {
      const unsigned long long point = points[static_cast<size_t>(voxel) * kSides + side];
      const float facing = side % 2 == 0 ? -direction[side / 2] : direction[side / 2];
      if (point == 0 || facing <= best_facing) continue;
      best = point;
      best_facing = facing;
    }
    const VoxelPoint point = VoxelPoint::of(best);
    Hit hit = triangle_at(point.triangle);
    hit.barycentrics = point.barycentrics;
    return hit;
  }
};

// A region holds the voxels from `low` to `high`, both included.
struct VoxelRegion {
  VoxelsView voxels;
  Int3 low, high;

  LP_HD Lattice cells() const { return {.size = high - low + Int3(1)}; }
};

// This kernel empties each voxel of a region.
struct ClearVoxels : VoxelRegion {
  LP_HD void operator()(int item) const {
    const int voxel = voxels.lattice.index(low + cells().cell(item));
    voxels.filled[voxel] = 0;
    for (int side = 0; side < kSides; ++side) voxels.points[static_cast<size_t>(voxel) * kSides + side] = 0;
  }
};

// This kernel rasterises each triangle along its normal's main axis, at four points a voxel. Several threads share a
// triangle's rows. A small triangle may cover none of the points, so its centroid counts too.
struct Voxelise : VoxelRegion {
  static constexpr int kThreadsPerTriangle = 4;

  SceneView scene;

  LP_HD void operator()(int item) const {
    const int number = item / kThreadsPerTriangle;
    const Hit hit = voxels.triangle_at(number);
    const PlacedTriangle<> triangle = place_triangle(scene.instances[hit.instance], hit.triangle);
    const Float3 a = voxels.lattice.place_of(triangle.corners[0]);
    const Float3 ab = voxels.lattice.place_of(triangle.corners[1]) - a;
    const Float3 ac = voxels.lattice.place_of(triangle.corners[2]) - a;
    const Int3 first = max(floor_of((a + min(min(ab, ac), Float3())) * 2), low * 2);
    const Int3 last = min(floor_of((a + max(max(ab, ac), Float3())) * 2), high * 2 + Int3(1));
    const Float3 normal = triangle.normal();
    if (min_component(last - first) < 0 || !(length_squared(normal) > 0.5f)) return;

    const int axis = largest_axis(abs(normal));
    const auto put = [&](Float2 weights) {
      const Float3 place = a + ab * weights.x + ac * weights.y;
      const Int3 cell = floor_of(place);
      if (min_component(min(cell - low, high - cell)) < 0 ||
          !stops_ray(scene, {hit.instance, hit.triangle, weights}, Cutout::kOpaquePass))
        return;
      const float across = fraction(place[axis]);
      const int voxel = voxels.lattice.index(cell);
      atomic_max(voxels.points[static_cast<size_t>(voxel) * kSides + side_of(normal, axis)],
                 VoxelPoint{number, weights}.packed(normal[axis] < 0 ? 1 - across : across));
    };
    if (item % kThreadsPerTriangle == 0) put({1.0f / 3, 1.0f / 3});
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const float per_area = 1 / (ab[u] * ac[v] - ab[v] * ac[u]);
    for (int row = first[v] + item % kThreadsPerTriangle; row <= last[v]; row += kThreadsPerTriangle) {
      for (int column = first[u]; column <= last[u]; ++column) {
        const Float2 p = pixel_centre({column, row}) * 0.5f - Float2{a[u], a[v]};
        const Float2 weights = Float2{p.x * ac[v] - p.y * ac[u], ab[u] * p.y - ab[v] * p.x} * per_area;
        if (weights.x >= 0 && weights.y >= 0 && weights.x + weights.y <= 1) put(weights);
      }
    }
  }
};

// This kernel flags each voxel of a region that holds a point.
struct FlagVoxels : VoxelRegion {
  LP_HD void operator()(int item) const {
    const int voxel = voxels.lattice.index(low + cells().cell(item));
    for (int side = 0; side < kSides; ++side) {
      if (voxels.points[static_cast<size_t>(voxel) * kSides + side] != 0) voxels.filled[voxel] = 1;
    }
  }
};

}  // namespace lightproof::internal::probes
