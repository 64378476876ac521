// This file turns reservoir slots into rays: it picks the point on each light, and merges slots that can share a ray.
#pragma once

#include "realtime/methods/megalights/weigh.h"

namespace lightproof::internal::megalights {

// Moves `u` into a quadrant chosen by what was visible there, and returns the weight that makes up for the choice.
LP_HD float guide_to_quadrant(const TileHistory& history, int light, float hidden_weight, Float2& u) {
  std::array<float, 4> weights{};
  LP_UNROLL
  for (int q = 0; q < 4; ++q) weights[q] = history.visible_quadrants.holds(quadrant_key(light, q)) ? 1 : hidden_weight;
  const float total = weights[0] + weights[1] + weights[2] + weights[3];
  if (total == 0) return 1;
  const bool low_v = decide(u.y, (weights[0] + weights[1]) / total);
  const float first = low_v ? weights[0] : weights[2];
  const float second = low_v ? weights[1] : weights[3];
  const bool low_u = decide(u.x, first / max(first + second, kTiny));
  u = Float2{u.x + (low_u ? 0.0f : 1.0f), u.y + (low_v ? 0.0f : 1.0f)} * 0.5f;
  return total / (4 * max(low_u ? first : second, 1e-6f));
}

// This class builds one sampled pixel's list of rays.
class RayList {
 public:
  RayList() = default;
  LP_HD RayList(int block, Int2 noise_position, GuideSource guide)
      : block_(block), noise_position_(noise_position), guide_(guide) {}

  LP_HD void add(const FrameView& frame, int slot, int light, float probability) {
    const Settings& settings = frame.settings;
    const auto slot_count = static_cast<float>(settings.samples_per_pixel);
    const TileHistory* history = guide_.tile == kNone ? nullptr : &frame.tile_history[guide_.tile];
    const bool has_extent = !frame.scene.lights[light].is_delta();
    const bool penumbra = has_extent && history != nullptr && history->is_penumbra(light);
    Sample sample{.light = light,
                  .weight = 1 / (slot_count * probability),
                  .confidence = static_cast<uint16_t>(
                      min(probability, 1.0f) * (penumbra ? settings.penumbra_confidence : 1) / slot_count * 65535),
                  .guided_as_hidden = guide_.valid && !counts_as_visible(frame, history->visible, light),
                  .mergeable = !has_extent || (settings.merge_area_rays != 0 && !penumbra)};
    for (int i = 0; i < count_ && sample.mergeable; ++i) {
      Sample& earlier = frame.samples[frame.sample_index(block_, i)];
      if (earlier.light != light) continue;
      ++earlier.slots;
      earlier.weight += sample.weight;
      earlier.confidence += sample.confidence;
      return;
    }
    if (has_extent) {
      // The slots form a lattice, so that several rays to one light spread over it.
      Float2 u{fraction(frame.noise(noise_position_, Noise::kSourceU) + static_cast<float>(slot) / slot_count),
               fraction(frame.noise(noise_position_, Noise::kSourceV) + static_cast<float>(slot) * 0.618034f)};
      if (settings.guide_mode == 2 && guide_.valid && !sample.mergeable) {
        sample.weight *= guide_to_quadrant(*history, light, settings.hidden_quadrant_weight, u);
      }
      sample.u = static_cast<uint16_t>(min(u.x, kOneBelow) * 65536);
      sample.v = static_cast<uint16_t>(min(u.y, kOneBelow) * 65536);
    }
    frame.samples[frame.sample_index(block_, count_++)] = sample;
  }

  LP_HD void finish(const FrameView& frame, float lights_weighted) const {
    frame.lights_weighted[block_] = lights_weighted;
    for (int i = count_; i < frame.settings.samples_per_pixel; ++i) frame.samples[frame.sample_index(block_, i)] = {};
  }

 private:
  int block_ = 0;
  Int2 noise_position_;
  GuideSource guide_;
  int count_ = 0;
};

}  // namespace lightproof::internal::megalights
