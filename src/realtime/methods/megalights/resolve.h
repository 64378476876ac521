// After tracing, this stage caps each light's weight, finds the shading confidence, and remembers what was visible.
#pragma once

#include "realtime/methods/megalights/frame.h"

namespace lightproof::internal::megalights {

LP_HD float weight_cap(const Settings& settings, const Sample& sample) {
  return sample.guided_as_hidden ? min(settings.max_weight, settings.max_hidden_weight) : settings.max_weight;
}

// This kernel resolves each sampled pixel. It leaves a weight for the first visible ray to each light or, under the
// exact light model, for each visible ray.
struct ResolveSamples : FrameView {
  LP_HD void operator()(int block) const {
    const int index = sampled_pixel(block);
    if (!gbuffer.has_surface(index)) return;
    const int slot_count = settings.samples_per_pixel;
    int confidence = 0;
    for (int slot = 0; slot < slot_count; ++slot) {
      const Sample sample = samples[sample_index(block, slot)];
      const bool exists = sample.light != kNone;
      // With no light to choose, nothing was left to chance.
      confidence += exists || slot > 0 ? sample.confidence : 65535;
      if (exists && settings.guide_mode > 0 && tile_results != nullptr)
        remember(tile_results[index / kTilePixels], sample);
      shading_weights[sample_index(block, slot)] = sample.weight == 0 ? 0 : shading_weight(block, slot, sample);
    }
    sample_confidence[block] = static_cast<float>(confidence) / 65535;
  }

  LP_HD float shading_weight(int block, int slot, const Sample& sample) const {
    float total = sample.weight;
    bool first = true;
    for (int other = 0; other < settings.samples_per_pixel && !sample.mergeable; ++other) {
      const Sample& duplicate = samples[sample_index(block, other)];
      if (other == slot || duplicate.light != sample.light || duplicate.weight == 0) continue;
      total += duplicate.weight;
      first = first && other > slot;
    }
    const float capped = min(total, weight_cap(settings, sample));
    if (shared.exact_light_model != 0) return sample.weight * (capped / total);
    return first ? capped : 0;
  }

  LP_HD void remember(TileHistory& tile, const Sample& sample) const {
    (sample.weight > 0 ? tile.visible : tile.occluded).insert(sample.light);
    if (settings.guide_mode == 2 && sample.weight > 0 && !scene.lights[sample.light].is_delta()) {
      tile.visible_quadrants.insert(quadrant_key(sample.light, sample.quadrant()));
    }
  }
};

// This kernel joins each tile's sets with those of its four neighbours, to make the tile's history.
struct JoinTileHistory : FrameView {
  LP_HD void operator()(int tile) const {
    const Int2 centre = gbuffer.tiling.tile_at(tile);
    TileHistory joined = tile_results[tile];
    for (const Int2 step : {Int2{-1, 0}, Int2{1, 0}, Int2{0, -1}, Int2{0, 1}}) {
      const TileHistory& neighbour = tile_results[gbuffer.tiling.nearest_tile(centre + step)];
      joined.visible.join(neighbour.visible);
      joined.occluded.join(neighbour.occluded);
      joined.visible_quadrants.join(neighbour.visible_quadrants);
    }
    tile_history[tile] = joined;
  }
};

}  // namespace lightproof::internal::megalights
