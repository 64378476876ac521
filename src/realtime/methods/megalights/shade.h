// This stage shades at full resolution, with the lights of one nearby sampled pixel.
#pragma once

#include "realtime/methods/megalights/weigh.h"

namespace lightproof::internal::megalights {

// Returns the block whose samples a pixel uses, or kNone if none is near.
// The block is drawn by bilinear, plane and normal weights.
LP_HD int upsample_block(const FrameView& frame, int index, Int2 pixel) {
  const GBufferView& gbuffer = frame.gbuffer;
  if (frame.sampled_pixel(frame.block_of(index)) == index) return frame.block_of(index);
  const Float3 position = Float4(gbuffer.position[index]).xyz;
  const Float4 normal = gbuffer.normal[index];
  // In a lattice of 2x2 blocks, a pixel is on a sampled row or column, or halfway between two.
  const Int2 between{(pixel.x ^ frame.subpixel) & 1, (pixel.y ^ (frame.subpixel >> 1)) & 1};
  float u = frame.noise(pixel, Noise::kUpsampling);
  float total = 0;
  int chosen = kNone;
  LP_UNROLL
  for (int corner = 0; corner < 4; ++corner) {
    const Int2 side{corner & 1, corner >> 1};
    Int2 step{2 * side.x - between.x, 2 * side.y - between.y};
    // Blocks with no bilinear weight keep a small one, in case the others lie on another surface.
    float weight = step.x == 2 || step.y == 2 ? 0.01f : 1;
    if (frame.settings.downsample_mode == 1) {
      step = {side.x - side.y, side.x + side.y - 1};
      weight = 1;
    }
    if (!gbuffer.tiling.contains(pixel + step)) continue;
    const int other = gbuffer.tiling.index(pixel + step);
    const Float4 other_normal = gbuffer.normal[other];
    if (other_normal.w == 0) continue;
    float facing = saturate(dot(normal.xyz, other_normal.xyz));
    for (int power = 1; power < frame.settings.upsampling_normal_power; power *= 2) facing = square(facing);
    const float likeness = facing * plane_weight(position, normal, Float4(gbuffer.position[other]).xyz,
                                                 frame.settings.upsampling_plane_tolerance);
    weight *= max(likeness, 1e-6f);
    total += weight;
    if (decide(u, weight / total) || chosen == kNone) chosen = frame.block_of(other);
  }
  return chosen;
}

// This kernel shades each pixel in the tiles of one class.
template <int kClass, bool kExact = false>
struct ShadePixels : FrameView {
  using Has = ClassFeatures<kClass>;
  static constexpr int kResidentBlocks = 7;
  static constexpr int kSlotsAtOnce = 4;

  template <class Real>
  LP_HD void run(int item) const {
    const int tile = kExact ? item / kTilePixels : tile_of_class(kClass, item / kTilePixels);
    const int first = tile * kTilePixels + item % kTilePixels;
    if constexpr (kClass == kEmptyClass) {
      for (int i = 0; i < kLanes<Real>; ++i) shaded[first + i] = {};
    } else {
      shade<Real>(first);
    }
  }

  template <class Real>
  LP_HD void shade(int first) const {
    Bits<Real> pixels = 0U;
    Bits<Real> blocks = 0U;
    for (int i = 0; i < kLanes<Real>; ++i) {
      const int index = first + i;
      set_lane(pixels, i, static_cast<uint32_t>(index));
      set_lane(blocks, i,
               static_cast<uint32_t>(
                   gbuffer.has_surface(index) ? upsample_block(*this, index, gbuffer.tiling.pixel(index)) : kNone));
    }
    const Surface<Real> surface = gbuffer.surfaces<Real>(pixels, Has::kLayers);
    const LtcLobes<Real> lobes = make_ltc_lobes(ltc, surface);
    const Lobes<Real> sum = kExact ? sum_exactly(first, surface, blocks)
                                   : sum_lights(first, Bsdf<Real>(surface, Has::kLayers), lobes, blocks);
    const Lobes<Real> albedo = albedos(surface, lobes.base);
    const Lobes<Real> demodulated{sum.diffuse / albedo.diffuse, sum.specular / albedo.specular};
    for (int i = 0; i < kLanes<Real>; ++i) {
      const auto block = get_lane<int>(blocks, i);
      const auto one = get_lane<Lobes<float>>(demodulated, i);
      const DemodulatedTexel now{{to_ycocg(one.diffuse), gbuffer.has_surface(first + i) ? 1.0f : 0.0f},
                                 {to_ycocg(one.specular), block == kNone ? 0 : sample_confidence[block]}};
      DemodulatedTexel& mean = shaded[first + i];
      const float share = 1 / static_cast<float>(pass + 1);
      mean = pass == 0
                 ? now
                 : DemodulatedTexel{mix(mean.diffuse, now.diffuse, share), mix(mean.specular, now.specular, share)};
    }
  }

  // Each light is shaded once, for all the lanes that have it.
  template <class Real>
  LP_HD Lobes<Real> sum_lights(int first, const Bsdf<Real>& bsdf, const LtcLobes<Real>& lobes,
                               Bits<Real> blocks) const {
    Lobes<Real> sum;
    for (int first_slot = 0; first_slot < settings.samples_per_pixel; first_slot += kSlotsAtOnce) {
      std::array<Real, kSlotsAtOnce> lights;
      std::array<Real, kSlotsAtOnce> weights;
      LP_UNROLL
      for (int k = 0; k < kSlotsAtOnce; ++k) {
        lights[k] = weights[k] = -1.0f;
        for_each_lane<Real>(blocks != ~0U && Mask<Real>(first_slot + k < settings.samples_per_pixel), [&](int i) {
          const int place = sample_index(get_lane<int>(blocks, i), first_slot + k);
          set_lane(lights[k], i, static_cast<float>(samples[place].light));
          set_lane(weights[k], i, shading_weights[place]);
        });
        lights[k] = select(weights[k] > 0.0f, lights[k], Real(-1));
      }
      while (true) {
        const float next = lane_max(max(max(lights[0], lights[1]), max(lights[2], lights[3])));
        if (next < 0) break;
        Real weight = 0.0f;
        LP_UNROLL
        for (int k = 0; k < kSlotsAtOnce; ++k) {
          weight += select(lights[k] == next, weights[k], Real(0));
          lights[k] = select(lights[k] == next, Real(-1), lights[k]);
        }
        const auto light = static_cast<int>(next);
        sum +=
            scaled(first, light, shade_unshadowed<Has>(*this, scene.lights[light], bsdf, lobes, weight > 0.0f), weight);
      }
    }
    return sum;
  }

  // The exact model takes each ray's own point on its light.
  template <class Real>
  LP_HD Lobes<Real> sum_exactly(int first, const Surface<Real>& surface, Bits<Real> blocks) const {
    Lobes<Real> sums;
    for_each_lane<Real>(blocks != ~0U, [&](int i) {
      Lobes<float> sum;
      for (int slot = 0; slot < settings.samples_per_pixel; ++slot) {
        const int place = sample_index(get_lane<int>(blocks, i), slot);
        if (shading_weights[place] == 0) continue;
        const Sample sample = samples[place];
        const Lobes<float> unshadowed = shade_exactly(*this, scene.lights[sample.light],
                                                      get_lane<Surface<float>>(surface, i), sample.source_numbers());
        sum += scaled(first + i, sample.light, unshadowed, shading_weights[place]);
      }
      set_lane(sums, i, sum);
    });
    return sums;
  }

  template <class Real>
  LP_HD Lobes<Real> scaled(int first, int light, const Lobes<Real>& unshadowed, Real weight) const {
    const Real unshadowed_luminance = luminance(unshadowed.total());
    const Real scale = weight * weak_light_fade(*this, unshadowed_luminance);
    tally.add_light(first, light, unshadowed_luminance * scale / static_cast<float>(settings.shading_passes));
    return unshadowed * scale;
  }
};

// No game uses the exact light model, so one general kernel serves every tile.
using ShadePixelsExactly = ShadePixels<kRectLevels, true>;

}  // namespace lightproof::internal::megalights
