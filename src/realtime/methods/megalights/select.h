// Light selection weighs every light in the pixel's cell, keeps a few, and turns those into rays.
#pragma once

#include "realtime/methods/megalights/rays.h"
#include "realtime/methods/megalights/reservoir.h"
#include "realtime/stages/cell_cursor.h"

namespace lightproof::internal::megalights {

// Calls `offer(light, guided weight, weighing)` for each light that a packet's pixels may sample.
template <class Has, class Real, class Offer>
LP_HD void for_each_candidate(const FrameView& frame, const Bsdf<Real>& bsdf, const LtcLobes<Real>& ltc,
                              const Guide<Real>& guide, Bits<Real> cells, Offer offer) {
  const float fraction = frame.settings.directional_fraction;
  typename CellCursor<Real>::Sifted sifted;
  CellCursor<Real> cursor(frame.grid, cells, frame.gbuffer.camera.to_view(bsdf.surface.position), sifted);
  Real local_weight = 0.0f;
  for (int directional = 0;;) {
    Mask<Real> lanes = false;
    auto light = static_cast<int>(cursor.next(lanes));
    const bool local = light != kNone;
    if (!local) {
      if (directional == frame.sampled_directional.count) return;
      light = frame.sampled_directional.items[directional++];
      lanes = cells != 0U;
    }
    const Weighing<Real> weighing = weigh_light<Has>(frame, frame.scene.lights[light], bsdf, ltc, lanes);
    Real weight = weighing.weight;
    if (any(weight > 0.0f)) {
      weight = guided_weight(frame, guide, light, weight);
      if (local) local_weight += weight;
      if (!local && fraction < 1) {
        const Real limit =
            local_weight * (fraction / ((1 - fraction) * static_cast<float>(frame.sampled_directional.count)));
        weight = select(local_weight > 0.0f, min(weight, limit), weight);
      }
    }
    offer(light, weight, weighing);
  }
}

// Blue noise is indexed by block, so that it stays blue among the pixels that are sampled.
LP_HD Int2 noise_position_of(const FrameView& frame, Int2 pixel) {
  return {pixel.x >> min(frame.settings.downsample_mode, 1), pixel.y >> (frame.settings.downsample_mode / 2)};
}

// This kernel selects lights for each sampled pixel in the tiles of one class.
template <int kClass>
struct SelectLights : FrameView {
  using Has = ClassFeatures<kClass>;
  static constexpr int kResidentBlocks = 4;

  template <class Real>
  LP_HD void run(int item) const {
    const int tile = tile_of_class(kClass, item / blocks_per_tile());

    Bits<Real> pixels = 0U;
    Guide<Real> guide;
    Bits<Real> cells = 0U;
    Bits<Real> seeds = 0U;
    Real u = 0.0f;
    std::array<RayList, kLanes<Real>> rays;
    for (int i = 0; i < kLanes<Real>; ++i) {
      const int block = tile * blocks_per_tile() + item % blocks_per_tile() + i;
      const int index = sampled_pixel(block);
      set_lane(pixels, i, static_cast<uint32_t>(index));
      rays[i] = RayList(block, {}, {});
      if (!gbuffer.has_surface(index)) continue;
      const Int2 pixel = gbuffer.tiling.pixel(index);
      const Int2 noise_position = noise_position_of(*this, pixel);

      const GuideSource source = find_guide_source(*this, index, pixel, noise_position);
      rays[i] = RayList(block, noise_position, source);

      set_lane(guide.visible, i, load_guide(*this, source).visible);
      set_lane(guide.hidden_weight, i, load_guide(*this, source).hidden_weight);
      set_lane(cells, i, static_cast<uint32_t>(grid.cell_at(pixel, gbuffer.depth[index]) + 1));
      set_lane(seeds, i, hash(noise.seed, index, noise.frame));
      set_lane(u, i, noise(noise_position, Noise::kSelection));
    }

    const Surface<Real> surface = gbuffer.surfaces<Real>(pixels, Has::kLayers);
    const LtcLobes<Real> lobes = Has::kRects ? make_ltc_lobes(ltc, surface) : LtcLobes<Real>{};
    const Bsdf<Real> bsdf(surface, Has::kLayers);
    Real weighted = 0.0f;
    for (int first_slot = 0; first_slot < settings.samples_per_pixel; first_slot += kSlotsPerPass) {
      auto reservoir = Reservoir<Real>::start(u, seeds, first_slot, settings.samples_per_pixel);
      for_each_candidate<Has>(*this, bsdf, lobes, guide, cells,
                              [&](int light, Real weight, const Weighing<Real>& weighing) {
                                if (first_slot == 0) weighted += select(weighing.bright_enough, Real(1), Real(0));
                                if (any(weight > 0.0f)) reservoir.offer(light, weight, settings.exact_selection != 0);
                              });
      LP_UNROLL
      for (int k = 0; k < kSlotsPerPass; ++k) {
        const auto& slot = reservoir.slots[k];
        const Real probability = slot.weight / max(reservoir.total_weight, 1e-37f);
        for_each_lane<Real>(Mask<Real>(first_slot + k < settings.samples_per_pixel) && probability > 0.0f, [&](int i) {
          rays[i].add(*this, first_slot + k, static_cast<int>(get_lane<float>(slot.light, i)),
                      get_lane<float>(probability, i));
        });
      }
    }
    for (int i = 0; i < kLanes<Real>; ++i) rays[i].finish(*this, get_lane<float>(weighted, i));
    if (counters != nullptr) counters->lights_weighted.add(item, static_cast<int>(lane_sum(weighted)));
  }
};

}  // namespace lightproof::internal::megalights
