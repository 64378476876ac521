// The temporal filter reprojects the history, clips it to the neighbourhood, and blends in the new frame.
#pragma once

#include "realtime/stages/view.h"

namespace lightproof::internal {

// Returns how far the filters stand back, from 0 to 1.
LP_HD float trust_from_confidence(const DeferredSettings& settings, float confidence) {
  return saturate((confidence - settings.confidence_start) / settings.confidence_ramp);
}

struct Neighbourhood {
  Float4 sum, sum_of_squares;
};

// Both lobes' sums are flat arrays, so that a CPU core adds a whole texel at once.
class TexelSums {
 public:
  LP_HD void add(DemodulatedTexel texel) {
    const auto values = std::bit_cast<Floats>(texel);
    LP_UNROLL
    for (size_t i = 0; i < values.size(); ++i) {
      sum_[i] += values[i];
      sum_of_squares_[i] += square(values[i]);
    }
  }

  LP_HD Neighbourhood of(Float4 DemodulatedTexel::* lobe) const {
    return {std::bit_cast<DemodulatedTexel>(sum_).*lobe, std::bit_cast<DemodulatedTexel>(sum_of_squares_).*lobe};
  }

 private:
  using Floats = std::array<float, 8>;

  Floats sum_{}, sum_of_squares_{};
};

// This kernel blends each pixel with its history. With the filter off, it only feeds the spatial filter.
struct AccumulateFrames : DeferredView {
  static constexpr int kResidentBlocks = 9;

  struct History {
    DemodulatedTexel lighting;
    HistoryState state;
  };

  LP_HD void operator()(int index) const {
    if (!gbuffer.has_surface(index)) return;
    const Int2 pixel = gbuffer.tiling.pixel(index);
    TexelSums sums;
    // Pixels without a surface hold zeros, and are not counted. Beyond the image, the edge repeats.
    std::array<int, 5> columns{};
    LP_UNROLL
    for (int i = 0; i < 5; ++i) columns[i] = Tiling::column_part(clamp(pixel.x + i - 2, 0, gbuffer.tiling.size.x - 1));
    for (int dy = -2; dy <= 2; ++dy) {
      const DemodulatedTexel* row = shaded + gbuffer.tiling.row_part(clamp(pixel.y + dy, 0, gbuffer.tiling.size.y - 1));
      LP_UNROLL
      for (const int column : columns) sums.add(row[column]);
    }
    const Neighbourhood diffuse = sums.of(&DemodulatedTexel::diffuse);
    const Neighbourhood specular = sums.of(&DemodulatedTexel::specular);
    const float share = 1 / diffuse.sum.w;

    const DemodulatedTexel now = shaded[index];
    const History history = has_history ? reproject(index, pixel) : History{};
    HistoryState next = history.state;
    next.lagged_confidence = history.state.confidence;
    next.confidence = now.specular.w;
    const auto frames = [](int setting) { return static_cast<float>(setting); };
    const float longest = shared.temporal == 0
                              ? 1
                              : mix(frames(shared.max_frames), frames(min(shared.confident_frames, shared.max_frames)),
                                    trust_from_confidence(shared, next.lagged_confidence));
    accumulated[index] = {
        blend(history.lighting.diffuse, now.diffuse.xyz, diffuse, share, longest, next.diffuse_frames),
        blend(history.lighting.specular, now.specular.xyz, specular, share, longest, next.specular_frames)};
    state[index] = next;
  }

  // Interpolates the history bilinearly, over those of the four pixels that showed the same surface.
  LP_HD History reproject(int index, Int2 pixel) const {
    if (gbuffer.motion == nullptr) return {previous[index], previous_state[index]};
    const Float2 then = gbuffer.previous_position(index, pixel);
    History sum;
    float total = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const Int2 p{static_cast<int>(floor(then.x)) + (corner & 1), static_cast<int>(floor(then.y)) + (corner >> 1)};
      const float weight = (1 - abs(static_cast<float>(p.x) - then.x)) * (1 - abs(static_cast<float>(p.y) - then.y));
      // A sliver of overlap, such as rounding leaves, must not hand a whole history to a pixel that has just appeared.
      if (weight < 0.005f || !gbuffer.was_seen_at(index, p, shared.history_depth_tolerance)) continue;
      const DemodulatedTexel& lighting = previous[gbuffer.tiling.index(p)];
      const HistoryState& old = previous_state[gbuffer.tiling.index(p)];
      total += weight;
      const float t = weight / total;
      sum = {{mix(sum.lighting.diffuse, lighting.diffuse, t), mix(sum.lighting.specular, lighting.specular, t)},
             {mix(sum.state.diffuse_frames, old.diffuse_frames, t),
              mix(sum.state.specular_frames, old.specular_frames, t), mix(sum.state.confidence, old.confidence, t)}};
    }
    return sum;
  }

  // `frames` comes in as the length of the history, and goes out with this frame counted.
  LP_HD Float4 blend(const Float4& history, const Float3& now, const Neighbourhood& around, float share, float longest,
                     float& frames) const {
    const Float3 mean = around.sum.xyz * share;
    const Float3 variance = max(around.sum_of_squares.xyz * share - mean * mean, Float3());
    if (frames == 0 || longest == 1) {
      frames = 1;
      // One value has no variance of its own, so it starts with its neighbourhood's.
      return {now, square(now.x) + variance.x};
    }
    // A floor at the rounding of the variance keeps a grey image's empty chroma from clipping its luma.
    float margin = 1e-3f * mean.x;
    // A rare bright sample is seldom among the neighbours, but the history's own variance remembers it. Nor is a
    // highlight of one pixel among them, so the box also reaches to this frame's own value.
    const float history_variance = max(history.w - square(history.xyz.x), 0.0f);
    if (shared.keeps_rare_samples != 0) margin += sqrt(history_variance) + abs(now.x - mean.x);
    const Float3 half_size =
        (Float3(sqrt(variance.x), sqrt(variance.y), sqrt(variance.z)) + Float3(margin)) * shared.clamp_scale;
    const Float3 offset = history.xyz - mean;
    const float reach = max_component(abs(offset) / max(half_size, Float3(kTiny)));
    const Float3 clipped = reach > 1 ? mean + offset / reach : history.xyz;
    const float after_miss = min(static_cast<float>(shared.history_miss_frames), longest);
    frames = min(frames + 1, mix(longest, after_miss, saturate((reach - 1) * (1 / (shared.history_miss_reach - 1)))));
    const float second_moment = history_variance + square(clipped.x);
    return mix(Float4{clipped, second_moment}, Float4{now, square(now.x)}, 1 / frames);
  }
};

}  // namespace lightproof::internal
