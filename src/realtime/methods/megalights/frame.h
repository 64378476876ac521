// This file declares what the stages of one frame read and write. docs/megalights.md walks through the stages.
#pragma once

#include "realtime/methods/megalights/light_set.h"
#include "realtime/methods/megalights/settings.h"
#include "realtime/stages/light_grid_view.h"
#include "realtime/stages/view.h"

namespace lightproof::internal::megalights {

// A sample is one ray, and stands for one or more reservoir slots.
struct alignas(16) Sample {
  int light = kNone;  // kNone ends a pixel's list.
  float weight = 0;   // The weight is the sum of 1 / (N p) over the slots. Tracing zeroes it if the ray is blocked.
  uint16_t u = 0, v = 0;
  uint16_t confidence = 0;  // The confidence is the sum of p / N over the slots, in 65535ths.
  uint8_t slots = 1;
  bool guided_as_hidden : 1 = false;
  bool mergeable : 1 = false;

  // Returns the numbers that choose the point on the light. A tube needs a third, which is hashed from the other two.
  LP_HD Float3 source_numbers() const {
    const auto unit = [](uint32_t bits) { return (static_cast<float>(bits) + 0.5f) * 0x1p-16f; };
    return {unit(u), unit(v), unit(mix_bits(u + (static_cast<uint32_t>(v) << 16U)) >> 16U)};
  }
  LP_HD int quadrant() const { return (u >> 15U) + 2 * (v >> 15U); }
};

// The tile classes are {simple, layered} x {no rect, rect, textured rect}, followed by the empty class.
inline constexpr int kRectLevels = 3;
inline constexpr int kEmptyClass = 2 * kRectLevels;
inline constexpr int kClassCount = kEmptyClass + 1;

template <int kClass>
using ClassFeatures = Features<(kClass >= kRectLevels), kClass % kRectLevels>;

// The engine would give an unsampled area light a filter of its own. Enough rays stand in for that filter.
inline constexpr int kRaysToUnsampledLight = 16;

// Returns whether a light is sampled, rather than shaded in full.
LP_HD bool is_sampled(const Light& light, const Settings& settings) {
  return light.stochastic && (light.shape != LightShape::kDirectional || settings.samples_directional != 0);
}

struct FrameView : DeferredView {
  Settings settings{};
  LightGridView grid;
  int pass = 0;      // This counts the frame's shading passes.
  int subpixel = 0;  // These Morton bits say which pixel of each block is sampled.
  IndexList sampled_directional;
  bool has_unsampled_lights = false;
  const uint8_t* brightened = nullptr;  // Each light has a flag. The pointer is null if no light counts as brightened.

  int* class_tiles = nullptr;  // Each class has a list of its tiles.
  int* class_sizes = nullptr;
  Sample* samples = nullptr;         // Each sampled pixel has N samples.
  float* shading_weights = nullptr;  // Each sample has a weight, which is 0 unless it is to be shaded.
  float* sample_confidence = nullptr;
  float* lights_weighted = nullptr;
  TileHistory* tile_results = nullptr;  // This frame's results go here. The pointer is null in a replay.
  TileHistory* tile_history = nullptr;  // These are last frame's results, joined with the neighbours'.

  void configure(const Configuration& configuration) {
    shared = configuration.get<DeferredSettings>();
    settings = configuration.get<Settings>();
  }

  // Pixels are in Morton order, so each sampled pixel stands for an aligned run of 1, 2 or 4.
  LP_HD int sampled_count() const { return gbuffer.tiling.padded_count() >> settings.downsample_mode; }
  LP_HD int blocks_per_tile() const { return kTilePixels >> settings.downsample_mode; }
  LP_HD int block_of(int pixel_index) const { return pixel_index >> settings.downsample_mode; }

  LP_HD int sampled_pixel(int block) const {
    if (settings.downsample_mode == 1) return 2 * block + ((block ^ subpixel) & 1);
    return settings.downsample_mode == 2 ? 4 * block + subpixel : block;
  }

  // A run of blocks keeps all its slots together, so that rays from one pixel are traced while it is in the cache.
  static constexpr int kBlocksInARun = 16;
  LP_HD int sample_index(int block, int slot) const {
    return (block / kBlocksInARun * settings.samples_per_pixel + slot) * kBlocksInARun + block % kBlocksInARun;
  }
  LP_HD int block_of_sample(int index) const {
    return index / kBlocksInARun / settings.samples_per_pixel * kBlocksInARun + index % kBlocksInARun;
  }

  LP_HD int& tile_of_class(int tile_class, int place) const {
    return class_tiles[tile_class * gbuffer.tiling.tile_count() + place];
  }

  // Returns the exposed brightness that a light must exceed to pass the early cull.
  LP_HD float cull_threshold() const {
    return settings.attenuation_falloff > 0
               ? settings.min_sample_weight / (settings.attenuation_falloff * settings.brightness_scale)
               : 0;
  }

  // Returns the perceptual weight of a light that would give this luminance.
  template <class Real>
  LP_HD Real weight_of(Real luminance) const {
    return log2_of_one_plus(luminance * exposure);
  }
};

}  // namespace lightproof::internal::megalights
