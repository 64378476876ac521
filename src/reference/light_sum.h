// This file sums every light that can reach a tile of pixels. Lights are the outer loop and pixels the lanes, so that a
// packet's shadow rays all run to one place.
#pragma once

#include "reference/batch_plan.h"
#include "reference/light_sum_sample.h"
#include "reference/nearby_lights.h"
#include "transport/batch_job.h"
#include "transport/tally.h"

namespace lightproof::internal {

struct LightSumJob : BatchJob {
  bool records_surface = false;  // If true, the kernel also records emission, albedo, normal and depth.
  // A sample takes each light `rate` times. If `rates` is set, it gives that count instead, as a base 2 logarithm for
  // each slot of each tile.
  int rate = 1;
  const uint8_t* rates = nullptr;
  // This holds each pixel's transmittance through the camera media, or is null if there are none.
  const float* throughput = nullptr;
  TallyView by_light;
  // A pilot sums each slot's cost, and its variance relative to the light that the film and `kept` already hold.
  TallyView by_slot;
  KeptPart kept;
  double mean_luminance = 0;
};

enum class Sum : uint8_t {
  kFiltered,     // The sum is part of a path-traced image, and uses its pixel filter.
  kDirect,       // The sum sees the opaque pass, through pixel centres.
  kPlainPoints,  // This is kDirect for delta lights and materials without layers, and needs far fewer registers.
};

// This kernel adds one batch of direct light to each pixel, summed over every light that reaches it.
template <Sum kSum>
struct SumLights : LightSumJob {
  static constexpr bool kFiltered = kSum == Sum::kFiltered;
  static constexpr bool kPlain = kSum == Sum::kPlainPoints;
  static constexpr int kResidentBlocks = kPlain ? 6 : 3;

  // A sample still takes every light once, but shades each slice of the light tree at a different position in the
  // pixel. With many lights the extra positions cost little, and textures and edges would otherwise be most of the
  // noise.
  int slices = 1;

  static int slices_for(double light_count) {
    constexpr double kLightsInASlice = 15;
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(clamp(light_count / kLightsInASlice, 1.0, 64.0))));
  }

  template <class Real>
  struct Packet {
    PixelLanes<Real> pixels;
    Surface<Real> surface;
    Vec3<Real> weight;
    Real per_error_scale = 0;  // Only a pilot uses this.
    CompensatedSum<Lobes<Real>> light;

    LP_HD Mask<Real> transmits() const { return kPlain ? Mask<Real>(false) : surface.transmits(); }
  };

  // A core takes a whole tile, a packet at a time. A warp takes half a tile.
  template <class Real>
  using Packets = std::array<Packet<Real>, kLanes<Real> == 1 ? 1 : kTilePixels / kLanes<Real>>;

  template <class Real>
  LP_HD void run(int item) const {
    if (kLanes<Real> > 1 && item % kTilePixels != 0) return;
    const int batch_size = film.batch_size[pixel_of(item) / kTilePixels];
    if (batch_size == 0) return;
    Packets<Real> packets;
    for (int i = 0; i < static_cast<int>(packets.size()); ++i) packets[i].pixels = {*this, item + i * kLanes<Real>};
    typename Obstacles<Real>::Lists lists;
    NearbyLights<Real> nearby(lists);
    int64_t rays = 0;
    const int slice_count = kFiltered ? slices : 1;
    const int nodes_per_slice = divide_up(world.lights.node_count, slice_count);
    for (int place = 0; place < batch_size * slice_count; ++place) {
      SubgroupBounds<Real> bounds;
      for (Packet<Real>& packet : packets) {
        find_surface(packet, place, rays);
        const Surface<Real>& s = packet.surface;
        bounds.include(s.ray_along(s.geometric_normal).origin, s.channels != 0U);
        if (!kPlain) bounds.include(s.ray_along(-s.geometric_normal).origin, packet.transmits());
      }
      const Box<float> ray_origins = bounds.box();
      // A slice takes an aligned run of the Sobol points, which is stratified by itself.
      const int first_node = place / batch_size * nodes_per_slice;
      const int end_node = min(first_node + nodes_per_slice, world.lights.node_count);
      for (int node = first_node; !ray_origins.empty() && nearby.fill(world, packets, node, end_node);) {
        nearby.find_obstacles(world, ray_origins);
        for (Packet<Real>& packet : packets) add_lights(packet, nearby, place % batch_size, rays);
      }
      for (const Packet<Real>& packet : packets) {
        packet.pixels.add(kDirectDiffuse, packet.light.total.diffuse);
        packet.pixels.add(kDirectSpecular, packet.light.total.specular);
      }
    }
    for (const Packet<Real>& packet : packets) packet.pixels.finish_batch();
    ray_count->add(item, rays);
  }

  template <class Real>
  LP_HD void find_surface(Packet<Real>& packet, int place, int64_t& rays) const {
    const PixelLanes<Real>& pixels = packet.pixels;
    SobolSampler<Real> sampler(mix_bits(pixels.seed), static_cast<uint32_t>(place));
    const Vec2<Real> jitter = kFiltered ? sample_filter(filter, sampler.next_2d()) : Vec2<Real>{};
    const PathVertex<Real> vertex = next_vertex<kFiltered, true>(
        world, world.scene().camera.ray(pixels.centre + jitter), pixels.in_image, sampler.next_seed());
    rays += count_set(pixels.in_image);
    packet.surface = vertex.point.surface;
    packet.weight = kFiltered ? vertex.weight : Vec3<Real>(1.0f);
    if (kSum == Sum::kDirect && throughput != nullptr)
      packet.weight = Vec3<Real>(load<Real>(throughput + pixels.first));
    packet.per_error_scale = is_pilot() ? inverse_error_scales(pixels) : Real(0);
    packet.light = {};
    if (!records_surface) return;
    pixels.add(kEmitted, vertex.point.emission * packet.weight);
    pixels.add_surface(vertex.hits.found(), vertex.point);
  }

  template <class Real>
  LP_HD void add_lights(Packet<Real>& packet, const NearbyLights<Real>& nearby, int sample, int64_t& rays) const {
    const PixelLanes<Real>& pixels = packet.pixels;
    const Surface<Real>& surface = packet.surface;
    const Bsdf<Real> bsdf(surface, !kPlain && any(surface.is_layered()));
    LightSumSample<Real> choices;
    int drawn = kNone;
    for (int lane = 0; lane < nearby.count(); ++lane) {
      const uint32_t obstacle_count = nearby.obstacles().count(lane);
      if (obstacle_count == Obstacles<Real>::kCutOff) continue;
      const auto shadow = [&](const Ray<Real>& ray, Mask<Real> active) {
        rays += count_set(active);
        const Mask<Real> blocked = obstacle_count == Obstacles<Real>::kTooMany
                                       ? world.solid.occluded<true>(ray, active)
                                       : nearby.obstacles().occlude(world.solid, lane, ray, active);
        return transparent_transmittance<kFiltered, true>(world, ray, active && !blocked);
      };
      const auto index = nearby.light(lane);
      const Light& light = world.scene().lights[index];
      const Mask<Real> reached = may_reach(light, surface, packet.transmits());
      if (subgroup_ballot(reached) == 0) continue;
      const int slot = pixels.first / kTilePixels * kRateSlots + index % kRateSlots;
      const bool is_point = kPlain || light.is_delta();
      const int count = is_point ? 1 : (rates != nullptr ? 1 << rates[slot] : rate);
      Real sum = 0.0f;
      Real squares = 0.0f;
      for (int k = 0; k < count; ++k) {
        // Most lights take one sample, and so can reuse the previous light's random choices.
        if (!is_point && drawn != k)
          choices.draw(bsdf, {pixels.seed, static_cast<uint32_t>(sample * count + (drawn = k))});
        const Vec3<Real> u =
            is_point ? Vec3<Real>() : choices.numbers_for(hash(pixels.seed, Stream::kReference, index));
        const LightDraw<Real> draw = draw_from_light<kPlain>(world.scene(), light, surface.position,
                                                             choices.glossy_sample.direction, u, reached);
        const Lobes<Real> part =
            shade_draw<true>(draw, bsdf, choices.glossy_sample, shadow) * (packet.weight / static_cast<float>(count));
        packet.light.add(part);
        pixels.add_to_group(light.group, part.total());
        sum += luminance(part.total());
        squares += square(luminance(part.total()));
      }
      by_light.add(pixels.first, index, sum);
      if (!is_pilot()) continue;
      // One firefly must not draw every sample to itself.
      constexpr float kMostRelativeVariance = 30;
      const auto n = static_cast<float>(count);
      by_slot.add(
          0, 2 * slot,
          clamp((n * squares - square(sum)) * (n / (n - 1)) * packet.per_error_scale, 0.0f, kMostRelativeVariance));
      by_slot.add(0, 2 * slot + 1, Real(1));
    }
  }

  LP_HD bool is_pilot() const { return !kPlain && by_slot.sums != nullptr; }

  template <class Real>
  LP_HD Real inverse_error_scales(const PixelLanes<Real>& pixels) const {
    Real result = 0.0f;
    for_each_lane<Real>(pixels.in_image, [&](int i) {
      const double value = luminance(pixels[i].rgb(kBatchMean)) +
                           kept.luminance_at(film.tiling.in_rows(film.tiling.pixel(pixels.first + i)));
      set_lane(result, i, static_cast<float>(min(1 / relative_error_scale(value, mean_luminance), 1e37)));
    });
    return result;
  }
};

}  // namespace lightproof::internal
