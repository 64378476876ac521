// This file puts the fog and the translucent layers in front of the opaque surfaces.
#pragma once

#include "realtime/stages/shadow_rays.h"
#include "realtime/stages/volume/froxels.h"

namespace lightproof::internal {

// This kernel composites the fog and translucent layers over each pixel. Without `kMayShade`, all light comes from the
// froxels, and the kernel needs far fewer registers.
template <bool kMayShade>
struct CompositeMedia : VolumeView {
  LP_HD void operator()(int index) const {
    const Int2 pixel = gbuffer.tiling.pixel(index);
    if (!gbuffer.tiling.contains(pixel)) return;
    const Ray<float> ray = gbuffer.ray_to(index);
    uint32_t seed = seed_at(index);
    Lobes<float> sum;
    const float through = media.walk(
        ray,
        [&](float start_m, float end_m, float weight) {
          const Rgb scattered = kMayShade && !has_fog ? shade_air(index, ray, start_m, end_m, seed = mix_bits(seed))
                                                      : fog_before(pixel, ray, end_m) - fog_before(pixel, ray, start_m);
          sum.diffuse += max(scattered, Rgb()) * media.fog.albedo * weight;
        },
        [&](const SurfacePoint<float>& layer, float weight) {
          sum += (kMayShade && !has_layer_light ? shade_forward(index, layer.surface, seed = mix_bits(seed))
                                                : light_from_volume(layer.surface)) *
                 weight;
        });
    lit[index] = {{sum.diffuse + lit[index].diffuse.xyz * through}, {sum.specular + lit[index].specular.xyz * through}};
  }

  // Interpolates trilinearly between the voxels' centres.
  template <class Texel>
  LP_HD Texel interpolate(const Texel* voxels, Float3 place) const {
    place = place - Float3(0.5f);
    const Float3 low(floor(place.x), floor(place.y), floor(place.z));
    Texel sum{};
    LP_UNROLL
    for (int corner = 0; corner < 8; ++corner) {
      const Int3 step(corner & 1, (corner >> 1) & 1, corner >> 2);
      const Float3 weights = Float3(1) - abs(low + Float3(step) - place);
      sum = sum + voxels[shape.index(shape.nearest(Int3(low) + step))] * (weights.x * weights.y * weights.z);
    }
    return sum;
  }

  LP_HD Rgb fog_before(Int2 pixel, const Ray<float>& ray, float distance_m) const {
    if (distance_m == 0) return {};
    const Float2 column = pixel_centre(pixel) * (1.0f / kTileSize);
    const float slice = shape.slice_at(distance_m * dot(ray.direction, gbuffer.camera.axes.z));
    // A voxel's sum is for its far side.
    return interpolate(integrated, {column.x, column.y, slice - 0.5f}).xyz * min(slice, 1.0f);
  }

  LP_HD Lobes<float> light_from_volume(const Surface<float>& surface) const {
    const LayerLight light = interpolate(layer_light, shape.place_of(gbuffer.camera, surface.position));
    return {
        (surface.diffuse * light.on(surface.normal) + surface.layers.subsurface * light.on(-surface.normal)) * kInvPi,
        {}};
  }

  LP_HD GridCell cell_for(int index, const Float3& point) const {
    return cell_at(gbuffer.tiling.tile_at(index / kTilePixels), gbuffer.camera.to_view(point).z);
  }

  // Estimates the in-scattered light at one point, drawn in proportion to the transmittance to the camera.
  LP_HD Rgb shade_air(int index, const Ray<float>& ray, float start_m, float end_m, uint32_t seed) const {
    const Fog& medium = media.fog;
    const float share = medium.stopped(0, end_m - start_m) * to_unit(hash(seed, Noise::kSelection));
    const Float3 point = ray.origin + ray.direction * min(start_m - log1p(-share) / medium.extinction_per_m, end_m);
    Rgb sum;
    const auto add = [&](int /*slot*/, const VolumeSample& chosen, const LightSample<float>& sample) {
      sum += sample.weight * (chosen.weight * medium.phase(dot(ray.direction, sample.direction)));
    };
    if (settings.samples_fog != 0) {
      sample_and_trace(*this, index, cell_for(index, point), point, 0, mix_bits(seed), add);
    } else {
      for_each_listed(grid, cell_for(index, point), directional, [&](int light) {
        add(0, {light, 1}, sample_from_air(scene, scene.lights[light], point, three_numbers(hash(~seed, light))));
      });
    }
    return sum * medium.stopped(start_m, end_m);
  }

  LP_HD Lobes<float> shade_forward(int index, const Surface<float>& surface, uint32_t seed) const {
    Lobes<float> sum;
    RayCounts rays;
    for_each_listed(grid, cell_for(index, surface.position), directional, [&](int which) {
      const Light& light = scene.lights[which];
      const ExactSample sample = sample_light(*this, light, surface, three_numbers(hash(seed, which)));
      if (max_component(sample.value.total()) > 0 &&
          (!light.casts_shadows ||
           is_visible<false>(*this, surface, {sample.direction, sample.distance_m}, light.mounting, true, rays)))
        sum += sample.value;
    });
    if (counters != nullptr) counters->volume_rays.add(index, max(rays.screen, rays.world));
    return sum;
  }
};

}  // namespace lightproof::internal
