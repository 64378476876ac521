// This file reuses reservoirs over time and between pixels: Bitterli et al. 2020, "Spatiotemporal Reservoir Resampling
// for Real-Time Ray Tracing with Dynamic Direct Lighting".
//
// A `Domain` says what a sample is, and provides these functions:
// - target(surface, sample) is the density to aim for, and is positive wherever the sample can add light.
// - old_target() is that density as it was a frame ago.
// - shade() traces the sample's ray.
// - history_could_hold() and neighbour_could_hold() say whether another reservoir could have the sample.
// - grow_older() and keep_age() may let reservoirs expire.
#pragma once

#include "realtime/stages/view.h"

namespace lightproof::internal::restir {

inline constexpr int kMostNeighbours = 8;

struct Reuse {
  int history_limit;  // The history counts for at most this many frames of samples.
  int neighbours;
  float radius_pixels;
  int balances;     // If set, reservoirs are weighed by their targets, and not evenly.
  int is_unbiased;  // If set, rays also find which reservoirs could hold a sample.
};

template <class Sample>
struct alignas(16) Reservoir {
  Sample sample;
  float weight = 0;  // The weight is an unbiased estimate of the inverse of the sample's density.
  float count = 0;   // The sample was chosen from this many frames' samples.
};

template <class Sample>
struct ReservoirsView : DeferredView {
  Reuse reuse{};
  Reservoir<Sample>* current = nullptr;
  Reservoir<Sample>* history = nullptr;
};

// A resampler chooses one sample from several reservoirs, for one pixel.
template <class Sample>
struct Resampler {
  uint32_t seed = 0;
  Reservoir<Sample> chosen;
  int source = 0;
  float target = 0;
  float total = 0;

  LP_HD void offer(int from, const Reservoir<Sample>& other, float own_target, float share = 1) {
    const float weight = own_target * other.weight * other.count * share;
    chosen.count += other.count;
    total += weight;
    if (weight == 0 || to_unit(hash(seed, from)) * total > weight) return;
    chosen.sample = other.sample;
    source = from;
    target = own_target;
  }

  // Weighs the sample as if every source could have given it. Where one could not, the result is too dark.
  LP_HD Reservoir<Sample> finish_evenly() { return finish(1, chosen.count); }

  // Weighs the sample by the balance heuristic: its source's target, over the sum of each source's count times target.
  LP_HD Reservoir<Sample> finish(float sources_target, float all_targets) {
    chosen.weight = total > 0 && all_targets > 0 ? total / target * (sources_target / all_targets) : 0;
    return chosen;
  }
};

// This kernel merges each pixel's reservoir with its history. It assumes that the history had the same surface.
template <class Domain>
struct ReuseOverTime : Domain {
  LP_HD void operator()(int index) const {
    const GBufferView& gbuffer = this->gbuffer;
    if (!gbuffer.has_surface(index)) return;
    const Float2 position = gbuffer.previous_position(index, gbuffer.tiling.pixel(index));
    const Int2 then{static_cast<int>(floor(position.x + 0.5f)), static_cast<int>(floor(position.y + 0.5f))};
    if (!gbuffer.was_seen_at(index, then, this->shared.history_depth_tolerance)) return;
    const auto fresh = this->current[index];
    auto old = this->history[gbuffer.tiling.index(then)];
    if (!this->grow_older(old, fresh)) return;
    old.count = min(old.count, static_cast<float>(this->reuse.history_limit));

    const Surface<float> surface = gbuffer.surface(index, true);
    Resampler<typename Domain::Sample> resampler{hash(this->seed_at(index), Noise::kHistoryTile)};
    float fresh_share = 1;
    for (int source = 0; source < 2; ++source) {
      const auto& offered = source == 0 ? fresh : old;
      const float now = offered.weight > 0 ? this->target(surface, offered.sample) : 0;
      // This is the balance heuristic's weight over the even one. The two differ only where a light has changed.
      const float before = now > 0 ? this->old_target(surface, offered.sample, now) : now;
      const float share = before == now ? 1
                                        : (source == 0 ? now : before) * (fresh.count + old.count) /
                                              (fresh.count * now + old.count * before);
      resampler.offer(source, offered, now, share);
      if (source == 0) fresh_share = share;
    }
    const bool only_fresh_could = resampler.total > 0 && resampler.source == 0 && this->reuse.is_unbiased != 0 &&
                                  !this->history_could_hold(index, surface, fresh.sample);
    this->current[index] =
        only_fresh_could ? resampler.finish(1, fresh.count * fresh_share) : resampler.finish_evenly();
    this->keep_age(this->current[index], old);
  }
};

// This kernel merges each pixel's reservoir with its neighbours', shades the sample, and writes the next history.
template <class Domain>
struct ReuseNeighbours : Domain {
  static constexpr int kResidentBlocks = 5;

  LP_HD void operator()(int index) const {
    const GBufferView& gbuffer = this->gbuffer;
    if (!gbuffer.has_surface(index)) {
      this->shaded[index] = {};
      this->history[index] = {};
      return;
    }
    const Surface<float> surface = gbuffer.surface(index, true);
    Resampler<typename Domain::Sample> resampler{hash(this->seed_at(index), Noise::kUpsampling)};
    for_each_source(index, [&](int source) {
      const auto other = this->current[source];
      resampler.offer(source, other, other.weight > 0 ? this->target(surface, other.sample) : 0);
    });

    float sources_target = 1;
    float all_targets = resampler.chosen.count;
    if (resampler.total > 0 && (this->reuse.balances != 0 || this->reuse.is_unbiased != 0)) {
      all_targets = 0;
      for_each_source(index, [&](int source) {
        const Surface<float> there = gbuffer.surface(source, true);
        const float target = this->target(there, resampler.chosen.sample);
        if (source == resampler.source) sources_target = target;
        if (source == resampler.source ||
            (target > 0 && this->neighbour_could_hold(index, there, resampler.chosen.sample)))
          all_targets += this->current[source].count * target;
      });
    }
    this->set_shaded(index, surface,
                     this->shade(index, surface, resampler.finish(sources_target, all_targets), resampler.source));
  }

  // Visits the pixel itself, and the random neighbours that face the same way at about the same depth.
  template <class Visit>
  LP_HD void for_each_source(int index, Visit visit) const {
    const GBufferView& gbuffer = this->gbuffer;
    const Int2 pixel = gbuffer.tiling.pixel(index);
    const Float4 normal = gbuffer.normal[index];
    const Float3 u = three_numbers(this->seed_at(index));
    const int count = this->reuse.neighbours;
    LP_ASSERT(count <= kMostNeighbours);
    for (int k = -1; k < count; ++k) {
      // Each neighbour is in a sector of its own, and at least two pixels out, so none is taken twice.
      const float radius =
          k < 0 ? 0 : 2 + this->reuse.radius_pixels * sqrt(fraction(u.x + 0.618034f * static_cast<float>(k)));
      const SinCos<float> angle = sin_cos_turns((u.y + static_cast<float>(k)) / static_cast<float>(max(count, 1)));
      const Int2 p = pixel + Int2{static_cast<int>(floor(angle.cos * radius + 0.5f)),
                                  static_cast<int>(floor(angle.sin * radius + 0.5f))};
      if (!gbuffer.tiling.contains(p)) continue;
      const Float4 other = gbuffer.normal[gbuffer.tiling.index(p)];
      if (k < 0 || (dot(normal.xyz, other.xyz) > 0.9f && abs(other.w - normal.w) < 0.1f * normal.w))
        visit(gbuffer.tiling.index(p));
    }
  }
};

}  // namespace lightproof::internal::restir
