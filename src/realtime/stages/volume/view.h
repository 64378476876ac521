// The froxel volume has a column for each 8x8 tile, cut into slices that deepen with distance.
#pragma once

#include "realtime/stages/light_grid_view.h"
#include "realtime/stages/view.h"

namespace lightproof::internal {

inline constexpr int kMostVolumeSamples = 4;

struct VolumeSettings {
  int dims_lights, samples_fog;
  float min_weight;
  int samples_per_voxel, fog_uses_froxels, slices, downsamples, history_frames, layers_use_froxels;
};

// A place in the volume is in voxels, from its first corner.
struct FroxelShape {
  static constexpr float kNearM = 0.5f;

  Int3 size;
  float octaves_per_slice = 0;

  FroxelShape() = default;
  LP_HD explicit FroxelShape(Int3 size) : size(size) {}
  FroxelShape(Int2 columns, int slices, float far_m)
      : size(columns.x, columns.y, slices),
        octaves_per_slice(std::log2(1 + far_m / kNearM) / static_cast<float>(slices)) {}

  LP_HD int column_count() const { return size.x * size.y; }
  LP_HD int voxel_count() const { return column_count() * size.z; }
  LP_HD Int3 voxel(int index) const { return {index % size.x, index / size.x % size.y, index / column_count()}; }
  LP_HD Int3 nearest(Int3 v) const { return min(max(v, Int3()), size - Int3(1)); }
  LP_HD int index(Int3 v) const { return (v.z * size.y + v.y) * size.x + v.x; }

  LP_HD float depth_m(float slice) const { return kNearM * (exp2f(slice * octaves_per_slice) - 1); }
  LP_HD float slice_at(float depth_m) const { return log2f(1 + max(depth_m, 0.0f) / kNearM) / octaves_per_slice; }

  LP_HD Float3 point_at(const Camera& camera, const Float3& place) const {
    return camera.position +
           camera.axes.to_world(camera.view_point(Float2{place.x, place.y} * kTileSize, depth_m(place.z)));
  }
  LP_HD Float3 place_of(const Camera& camera, const Float3& point) const {
    Float3 view = camera.to_view(point);
    view.z = max(view.z, 1e-6f);
    const Float2 raster = camera.to_raster(view) * (1.0f / kTileSize);
    return {raster.x, raster.y, slice_at(view.z)};
  }
};

// A sample is a light that was found visible, with the factor to scale it by.
struct alignas(8) VolumeSample {
  int light = kNone;
  float weight = 0;
};

// The light on translucent layers is kept as two bands of spherical harmonics, with one direction for all colours.
struct LayerLight {
  Float4 illuminance;  // This is summed over lights, each on a plane that faces it.
  Float4 direction;    // This sums the directions to the lights, weighted by luminance.

  friend LP_HD LayerLight operator+(const LayerLight& a, const LayerLight& b) {
    return {a.illuminance + b.illuminance, a.direction + b.direction};
  }
  friend LP_HD LayerLight operator*(const LayerLight& a, float s) { return {a.illuminance * s, a.direction * s}; }

  // A clamped cosine is 1/4 + cos/2 in the first two bands.
  LP_HD Rgb on(const Float3& normal) const {
    return illuminance.xyz *
           max(0.25f + 0.5f * dot(normal, direction.xyz) / max(luminance(illuminance.xyz), kTiny), 0.0f);
  }
};

struct VolumeView : DeferredView {
  VolumeSettings settings{};
  CameraMedia media;
  LightGridView grid;
  IndexList directional;
  FroxelShape shape;
  Camera previous_camera;
  bool has_fog = false, has_layer_light = false;  // These flags say what the froxels hold.

  int* slices_in_use = nullptr;  // Each column has a count.
  VolumeSample* samples = nullptr;
  // xyz is the light that a voxel scatters towards the camera, and w is the length of its history in frames.
  Float4* fog = nullptr;
  const Float4* previous_fog = nullptr;
  Float4* integrated = nullptr;  // The light is summed from the camera to each voxel's far side.
  LayerLight* layer_light = nullptr;
  const LayerLight* previous_layer_light = nullptr;

  // The voxels of a block share their samples.
  LP_HD FroxelShape blocks() const {
    const int shift = settings.downsamples;
    return FroxelShape(
        {(shape.size.x + shift) >> shift, (shape.size.y + shift) >> shift, (shape.size.z + shift) >> shift});
  }
  LP_HD bool samples_lights() const { return has_layer_light || settings.samples_fog != 0; }

  // Cells behind the depth buffer are empty, so a point there takes the last that is not.
  LP_HD GridCell cell_at(Int2 tile, float depth_m) const {
    const int index = gbuffer.tiling.nearest_tile(tile);
    return grid
        .cells[grid.cell_at(gbuffer.tiling.tile_at(index) * kTileSize, min(depth_m, grid.tile_depths[index].far_m))];
  }
};

}  // namespace lightproof::internal
