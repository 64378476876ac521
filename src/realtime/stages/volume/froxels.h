// These kernels light the froxels: they trace a few lights for each block, shade each voxel, and sum each column.
#pragma once

#include "realtime/stages/volume/view.h"
#include "shading/light_in_air.h"

namespace lightproof::internal {

// Returns a light's falloff as if it were a point, but without a peak within `blur_m` of its centre. The light's
// pattern is not applied yet.
LP_HD float falloff_in_air(const Light& light, const LightOffset<float>& offset, float blur_m) {
  const float facing = light.shape == LightShape::kRect ? -dot(offset.direction, light.direction) : 1;
  const float softening =
      light.shape == LightShape::kDirectional ? 0 : square(light.bounding_radius_m) / 2 + square(blur_m);
  return facing * attenuation(light, offset) / (offset.distance_squared + softening);
}

// Chooses lights by weighted reservoir sampling, as for surfaces. Each slot's weight is the factor to scale it by.
LP_HD std::array<VolumeSample, kMostVolumeSamples> choose_lights(const VolumeView& view, GridCell cell,
                                                                 const Float3& point, float blur_m, uint32_t seed) {
  std::array<VolumeSample, kMostVolumeSamples> slots;
  const auto count = static_cast<float>(view.settings.samples_per_voxel);
  float total = 0;
  for_each_listed(view.grid, cell, view.directional, [&](int index) {
    const Light& light = view.scene.lights[index];
    if (!may_light_air(light, point)) return;
    const float weight =
        log2_of_one_plus(view.exposure * luminance(light.intensity) * falloff_in_air(light, {light, point}, blur_m));
    if (weight <= view.settings.min_weight) return;
    total += weight;
    const float u = to_unit(mix_bits(seed + static_cast<uint32_t>(index) * 0x9e3779b9U));
    LP_UNROLL
    for (int k = 0; k < kMostVolumeSamples; ++k) {
      if (fraction(u + static_cast<float>(k) / count) * total <= weight) slots[k] = {index, weight};
    }
  });
  LP_UNROLL
  for (VolumeSample& slot : slots) slot.weight = total / max(count * slot.weight, kTiny);
  return slots;
}

// Calls `visit(light, its weight, the point on it)` for each of a point's samples that is not in shadow.
template <class Visit>
LP_HD void sample_and_trace(const VolumeView& view, int item, GridCell cell, const Float3& point, float blur_m,
                            uint32_t seed, Visit visit) {
  std::array<VolumeSample, kMostVolumeSamples> slots = choose_lights(view, cell, point, blur_m, seed);
  int rays = 0;
  for (int k = 0; k < view.settings.samples_per_voxel && slots[0].light != kNone; ++k) {
    const Light& light = view.scene.lights[slots[0].light];
    const LightSample<float> sample = sample_from_air(view.scene, light, point, three_numbers(hash(seed, k)));
    Ray<float> ray = shadow_ray_from_air(light, point, sample);
    ray.t_max -= view.shared.end_bias_cm * kMetresPerCm;
    const bool is_traced = light.casts_shadows && ray.t_max > 0;
    rays += is_traced ? 1 : 0;
    if (max_component(sample.weight) > 0 && !view.shadow_casters.occluded(ray, is_traced)) visit(k, slots[0], sample);
    // Shifting the slots down, rather than indexing them, keeps them in registers.
    slots = {slots[1], slots[2], slots[3], {}};
  }
  if (view.counters != nullptr) view.counters->volume_rays.add(item, rays);
}

// This kernel finds, for each column, how many of its slices any pixel near it can see.
struct MeasureColumns : VolumeView {
  LP_HD void operator()(int column) const {
    const Int2 tile = gbuffer.tiling.tile_at(column);
    float far_m = 0;
    for (int i = 0; i < 25; ++i)
      far_m = max(far_m, grid.tile_depths[gbuffer.tiling.nearest_tile(tile + Int2{i % 5 - 2, i / 5 - 2})].far_m);
    slices_in_use[column] = min(static_cast<int>(min(shape.slice_at(far_m), 1e6f)) + 2, shape.size.z);
  }
};

struct FroxelKernel : VolumeView {
  LP_HD bool is_in_use(Int3 voxel) const { return voxel.z < slices_in_use[voxel.y * shape.size.x + voxel.x]; }
  LP_HD float blur_at(float slice) const { return 0.25f * (shape.depth_m(slice + 1) - shape.depth_m(slice)); }
};

// This kernel chooses and traces the lights for each block of voxels.
struct SampleVolume : FroxelKernel {
  static constexpr int kResidentBlocks = 6;

  LP_HD void operator()(int block) const {
    const int side = 1 << settings.downsamples;
    const Int3 corner = blocks().voxel(block) * side;
    const auto slot = [&](int k) -> VolumeSample& {
      return samples[static_cast<size_t>(k) * blocks().voxel_count() + block];
    };
    for (int k = 0; k < settings.samples_per_voxel; ++k) slot(k) = {};
    if (!is_in_use(corner)) return;
    const uint32_t seed = seed_at(block);
    const Float3 place = Float3(corner) + three_numbers(mix_bits(seed)) * static_cast<float>(side);
    const GridCell cell = cell_at({static_cast<int>(place.x), static_cast<int>(place.y)}, shape.depth_m(place.z));
    sample_and_trace(*this, block, cell, shape.point_at(gbuffer.camera, place), blur_at(place.z), seed,
                     [&](int k, const VolumeSample& sample, const LightSample<float>&) { slot(k) = sample; });
  }
};

// This kernel shades each voxel, and blends the result with its history.
struct ShadeVolume : FroxelKernel {
  LP_HD void operator()(int index) const {
    const Int3 voxel = shape.voxel(index);
    if (!is_in_use(voxel)) {
      fog[index] = {};
      return;
    }
    const Float3 place = Float3(voxel) + three_numbers(hash(noise.seed, noise.frame));
    const Float3 point = shape.point_at(gbuffer.camera, place);
    const Float3 view = gbuffer.camera.direction_from(point);
    const float blur_m = blur_at(place.z);
    Rgb scattered;
    LayerLight on_layers;
    const auto shade = [&](int which, float weight, bool for_fog, bool for_layers) {
      const Light& light = scene.lights[which];
      if (!may_light_air(light, point)) return;
      const LightOffset<float> offset(light, point);
      const Rgb lux = intensity_towards(scene, light, point, falloff_in_air(light, offset, blur_m) * weight, true);
      if (for_fog) scattered += lux * media.fog.phase(-dot(view, offset.direction));
      if (for_layers) on_layers = on_layers + LayerLight{{lux}, {offset.direction * luminance(lux)}};
    };
    const int shift = settings.downsamples;
    const int block = blocks().index({voxel.x >> shift, voxel.y >> shift, voxel.z >> shift});
    for (int k = 0; k < settings.samples_per_voxel && samples_lights(); ++k) {
      const VolumeSample sample = samples[static_cast<size_t>(k) * blocks().voxel_count() + block];
      if (sample.light != kNone) shade(sample.light, sample.weight, settings.samples_fog != 0, true);
    }
    if (has_fog && settings.samples_fog == 0)
      for_each_listed(grid, cell_at({voxel.x, voxel.y}, shape.depth_m(place.z)), directional,
                      [&](int light) { shade(light, 1, true, false); });
    blend(index, voxel, scattered, on_layers);
  }

  LP_HD void blend(int index, Int3 voxel, const Rgb& scattered, const LayerLight& on_layers) const {
    int then = has_history ? index : kNone;
    if (has_history && gbuffer.motion != nullptr) {
      const Float3 place =
          shape.place_of(previous_camera, shape.point_at(gbuffer.camera, Float3(voxel) + Float3(0.5f)));
      const bool was_seen = min_component(place) > 0 && min_component(Float3(shape.size) - place) > 0;
      then = was_seen ? shape.index(Int3(place)) : kNone;
    }
    const Float4 history = then == kNone ? Float4{} : previous_fog[then];
    const float frames = min(history.w + 1, static_cast<float>(settings.history_frames));
    fog[index] = {mix(history.xyz, scattered, 1 / frames), frames};
    if (has_layer_light)
      layer_light[index] =
          frames > 1 ? previous_layer_light[then] * (1 - 1 / frames) + on_layers * (1 / frames) : on_layers;
  }
};

// This kernel sums the scattered light along each column, from the camera outwards.
struct IntegrateFog : VolumeView {
  LP_HD void operator()(int column) const {
    const Int2 tile = gbuffer.tiling.tile_at(column);
    const float length_per_depth =
        1 / dot(gbuffer.camera.ray(pixel_centre(tile) * kTileSize).direction, gbuffer.camera.axes.z);
    Rgb sum;
    float start_m = 0;
    const int slices = slices_in_use[column];
    for (int slice = 0; slice < slices; ++slice) {
      const int index = slice * shape.column_count() + column;
      const float end_m = shape.depth_m(static_cast<float>(slice + 1)) * length_per_depth;
      sum += Float4(fog[index]).xyz * media.fog.stopped(start_m, end_m);
      integrated[index] = {sum};
      start_m = end_m;
    }
  }
};

}  // namespace lightproof::internal
