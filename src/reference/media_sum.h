// This file sums the direct light that the fog and the translucent layers in front of each pixel's surface scatter.
#pragma once

#include "reference/light_sum_sample.h"
#include "shading/light_in_air.h"
#include "transport/batch_job.h"
#include "transport/camera_media.h"

namespace lightproof::internal {

struct MediaJob : BatchJob {
  CameraMedia media;
  // This holds, for each pixel, the fraction of its surface's light that reaches the camera.
  float* throughput = nullptr;

  LP_HD Ray<float> ray_to_surface(Float2 raster) const {
    Ray<float> ray = world.scene().camera.ray(raster);
    ray.t_max = world.solid.intersect(ray).t;
    return ray;
  }
};

// This kernel stores the transmittance of the camera media in front of each pixel's surface.
struct MeasureTransmittance : MediaJob {
  LP_HD void operator()(int index) const {
    throughput[index] = media.walk(
        ray_to_surface(pixel_centre(film.frame_pixel(index))), [](float, float, float) {},
        [](const SurfacePoint<float>&, float) {});
  }
};

struct DistanceSample {
  float distance_m = 0;
  float inverse_pdf_m = 0;
};

// Samples a distance along the ray, within the light's range. Equiangular sampling cancels the inverse square: Kulla
// and Fajardo 2012, "Importance Sampling Techniques for Path Tracing in Participating Media".
LP_HD DistanceSample sample_distance(const Light& light, const Ray<float>& ray, float start_m, float end_m, float u) {
  if (light.shape == LightShape::kDirectional) return {mix(start_m, end_m, u), end_m - start_m};
  const float nearest_m = dot(light.position - ray.origin, ray.direction);
  const float miss_m = length(light.position - ray.origin - ray.direction * nearest_m);
  const float half_chord_m = safe_sqrt(1 / max(light.inverse_range_squared, kTiny) - square(miss_m));
  const float low_m = max(start_m - nearest_m, -half_chord_m);
  const float high_m = min(end_m - nearest_m, half_chord_m);
  if (high_m <= low_m) return {};
  // A larger miss distance is just as valid, and keeps the angles apart where the light is in line with the segment.
  const float wide_m = max(max(miss_m, light.bounding_radius_m), max(max(low_m, -high_m), 1e-4f * (high_m - low_m)));
  const float first = atan2(low_m, wide_m);
  const float span = atan2(wide_m * (high_m - low_m), square(wide_m) + low_m * high_m);
  const SinCos<float> angle = sin_cos_turns((first + u * span) * (0.5f * kInvPi));
  const float along_m = clamp(wide_m * angle.sin / max(angle.cos, kTiny), low_m, high_m);
  return {nearest_m + along_m, span * (square(wide_m) + square(along_m)) / wide_m};
}

// This kernel adds one batch of the camera media's light to each pixel. The fog's light counts as diffuse.
struct SumMediaLight : MediaJob {
  struct Work {
    PixelLanes<float> pixel;
    SobolSampler<float> sampler;
    int rays = 0;

    LP_HD void add(const Light& light, const Lobes<float>& seen) const {
      pixel.add(kDirectDiffuse, seen.diffuse);
      pixel.add(kDirectSpecular, seen.specular);
      pixel.add_to_group(light.group, seen.total());
    }
  };

  LP_HD void operator()(int item) const {
    Work work{{*this, item}};
    const PixelLanes<float>& pixel = work.pixel;
    if (pixel.batch_size == 0) return;
    const Ray<float> ray = ray_to_surface(pixel.centre);
    for (int sample = 0; sample < pixel.batch_size && pixel.in_image; ++sample) {
      work.sampler = {pixel.seed, static_cast<uint32_t>(sample)};
      media.walk(
          ray, [&](float start_m, float end_m, float weight) { sum_in_air(ray, start_m, end_m, weight, work); },
          [&](const SurfacePoint<float>& layer, float weight) { sum_at_layer(layer, weight, work); });
    }
    pixel.finish_batch();
    ray_count->add(item, work.rays);
  }

  LP_HD void sum_in_air(const Ray<float>& ray, float start_m, float end_m, float weight, Work& work) const {
    const Fog& fog = media.fog;
    const Vec2<uint32_t> on_source = work.sampler.next_bits();
    const Vec2<uint32_t> choices = work.sampler.next_bits();
    const LightSumSample<float> numbers{on_source.x, on_source.y, choices.x};
    for (int i = 0; i < world.lights.node_count;) {
      const LightNode& node = world.lights.nodes[i];
      const Float3 offset = node.bounds.centre() - ray.origin;
      const float miss_m = length(offset - ray.direction * clamp(dot(offset, ray.direction), start_m, end_m));
      const bool is_near = i < world.lights.root || miss_m < node.reach_m + 0.51f * length(node.bounds.size());
      i = node.is_leaf() || is_near ? i + 1 : node.next;
      if (!node.is_leaf() || !is_near) continue;

      const Light& light = world.scene().lights[node.item];
      const uint32_t shift = hash(work.pixel.seed, node.item);
      const DistanceSample place = sample_distance(light, ray, start_m, end_m, to_unit(choices.y ^ hash(shift, 1)));
      if (place.inverse_pdf_m == 0) continue;
      const Float3 point = ray.origin + ray.direction * place.distance_m;
      const LightSample<float> sample = sample_from_air(world.scene(), light, point, numbers.numbers_for(shift));
      if (max_component(sample.weight) == 0) continue;
      work.rays += light.casts_shadows ? 1 : 0;
      if (light.casts_shadows && world.solid.occluded(shadow_ray_from_air(light, point, sample))) continue;
      const float scale = weight * fog.extinction_per_m * fog.transmittance(place.distance_m) *
                          fog.phase(dot(ray.direction, sample.direction)) * place.inverse_pdf_m;
      work.add(light, {sample.weight * fog.albedo * scale, {}});
    }
  }

  LP_HD void sum_at_layer(const SurfacePoint<float>& layer, float weight, Work& work) const {
    const Surface<float>& surface = layer.surface;
    const Bsdf<float> bsdf(surface);
    LightSumSample<float> choices;
    choices.draw(bsdf, work.sampler);
    work.pixel.add(kEmitted, layer.emission * weight);
    const auto shadow = [&](const Ray<float>& ray, bool active) {
      ++work.rays;
      return transmittance<false>(world, ray, active);
    };
    world.lights.for_each_reaching(surface, surface.transmits(), [&](int index) {
      const Light& light = world.scene().lights[index];
      const Float3 u = choices.numbers_for(hash(work.pixel.seed, Stream::kReference, index));
      work.add(light, estimate_light(world.scene(), light, bsdf, choices.glossy_sample, u,
                                     may_reach(light, surface, surface.transmits()), shadow) *
                          weight);
    });
  }
};

}  // namespace lightproof::internal
