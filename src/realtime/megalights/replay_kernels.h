// What MegaLights would give on average, found by shading and tracing every light rather than a sample of them.
#pragma once

#include "realtime/megalights/causes.h"
#include "realtime/megalights/select.h"
#include "reference/light_tree.h"

namespace lightproof::megalights {

// The causes before light selection leave nothing to chance but the point on each light.
inline constexpr int kExpectedRungs = kLightSelection;

// A packet of pixels, with all that it takes to weigh lights for them.
template <class Real>
struct PixelPacket {
  Surface<Real> surface;
  LtcLobes<Real> lobes;
  Guide<Real> guide;
  Bits<Real> cells = 0U;  // plus one
  Bits<Real> seeds = 0U;

  // `index_of(lane)` gives each lane's pixel.
  template <class IndexOf>
  LP_HD PixelPacket(const FrameView& frame, IndexOf index_of) {
    Bits<Real> pixels = 0U;
    for (int lane = 0; lane < kLanes<Real>; ++lane) {
      set_lane(pixels, lane, static_cast<uint32_t>(index_of(lane)));
      load(frame, lane, index_of(lane));
    }
    surface = frame.gbuffer.surfaces<Real>(pixels, true);
    lobes = make_ltc_lobes(frame.ltc, surface);
  }

  LP_HD void load(const FrameView& frame, int lane, int index) {
    if (!frame.gbuffer.has_surface(index)) return;
    const Int2 pixel = frame.gbuffer.tiling.pixel(index);
    const Guide<float> history = load_guide(frame, find_guide_source(frame, index, pixel, pixel));
    set_lane(guide.visible, lane, history.visible);
    set_lane(guide.hidden_weight, lane, history.hidden_weight);
    set_lane(cells, lane, static_cast<uint32_t>(frame.grid.cell_at(pixel, frame.gbuffer.depth[index]) + 1));
    set_lane(seeds, lane, hash(frame.noise.seed, Noise::kReplay, index));
  }

  LP_HD Vec3<Real> source_numbers(int light, int ray) const {
    const Bits<Real> first = hash(seeds, light, ray);
    return {to_unit(first), to_unit(mix_bits(first)), to_unit(mix_bits(mix_bits(first)))};
  }
};

// Whether a shadow ray without any of a game's short cuts gets through.
template <class Real>
LP_HD Mask<Real> sees(const Tracer& tracer, const Surface<Real>& surface, const Light& light,
                      const LightSample<Real>& target, Mask<Real> active) {
  if (!light.casts_shadows) return active;
  active = active && leaves_surface(surface, target);
  return active &&
         !tracer.occluded<true>(surface.shadow_ray(target.direction, target.distance_m, light.mounting), active);
}

// Kernel, for each pixel: the first rungs of the ledger, all from one ray to each light.
struct ExpectLights : FrameView {
  static constexpr int kResidentBlocks = 3;
  static constexpr int kOutsidePoolPlane = kExpectedRungs;

  Tracer opaque_pass;
  LightTreeView lights;
  float* planes = nullptr;  // in rows: each rung's luminance, then that of the lights outside the pool
  TallyView losses;         // for each light: what it gives under the light model, then what each later cause takes

  template <class Real>
  LP_HD void run(int first) const {
    const PixelPacket<Real> pixels(*this, [&](int lane) { return first + lane; });
    Real last_in_cell = -1.0f;
    for (int i = 0; i < kLanes<Real>; ++i) {
      const auto key = get_lane<uint32_t>(pixels.cells, i);
      const GridCell cell = key == 0 ? GridCell{} : grid.cells[key - 1];
      if (cell.count > 0) set_lane(last_in_cell, i, static_cast<float>(grid.lights[cell.first + cell.count - 1]));
    }
    const Bsdf<Real> bsdf(pixels.surface);
    std::array<Real, kExpectedRungs + 1> sums{};
    lights.for_each_reaching(pixels.surface, pixels.surface.transmits(), [&](int index) {
      const Light& light = scene.lights[index];
      const Weighing<Real> weighing = weigh_light<AllFeatures>(*this, light, bsdf, pixels.lobes, true, 0);
      if (!any(weighing.bright_enough)) return;
      Real unshadowed = weighing.unshadowed;
      const Real value = trace(pixels, index, weighing.bright_enough, unshadowed);
      if (!any(value > 0.0f)) return;

      // A cell lists its lights in order, so those that overflowed are the ones after its last.
      const Mask<Real> bright = weighing.brightness > cull_threshold();
      const Mask<Real> listed =
          Mask<Real>(light.shape == LightShape::kDirectional) || last_in_cell >= static_cast<float>(index);
      std::array<Real, kExpectedRungs> kept;
      kept[kLightModel] = value;
      kept[kGridOverflow] = select(listed || !bright, value, Real(0));
      kept[kEarlyCull] = select(listed && bright, value, Real(0));
      kept[kMinSampleWeight] =
          select(weighing.weight > 0.0f, kept[kEarlyCull] * weak_light_fade(*this, unshadowed), Real(0));
      kept[kHistoryGuiding] =
          select(pixels.guide.hidden_weight > 0.0f || counts_as_visible(*this, pixels.guide.visible, index),
                 kept[kMinSampleWeight], Real(0));
      const bool pooled = is_pooled(light, settings);
      if (!pooled) sums[kOutsidePoolPlane] += value;
      LP_UNROLL
      for (int rung = 0; rung < kExpectedRungs; ++rung) {
        sums[rung] += pooled ? kept[rung] : value;
        const Real change = rung == 0 ? value : kept[rung] - kept[max(rung - 1, 0)];
        if ((pooled || rung == 0) && any(abs(change) > 0.0f)) losses.add(first, kExpectedRungs * index + rung, change);
      }
    });
    write_planes(first, sums);
  }

  template <class Real>
  LP_HD void write_planes(int first, const std::array<Real, kExpectedRungs + 1>& sums) const {
    for (int i = 0; i < kLanes<Real>; ++i) {
      const Int2 p = gbuffer.tiling.pixel(first + i);
      if (!gbuffer.tiling.contains(p)) continue;
      LP_UNROLL
      for (int plane = 0; plane <= kExpectedRungs; ++plane)
        planes[gbuffer.tiling.in_rows(p, plane)] = get_lane<float>(sums[plane], i);
    }
  }

  // The light's shadowed luminance. The exact model replaces `unshadowed` by its value at the traced point.
  template <class Real>
  LP_HD Real trace(const PixelPacket<Real>& pixels, int index, Mask<Real> active, Real& unshadowed) const {
    const Light& light = scene.lights[index];
    const Surface<Real>& surface = pixels.surface;
    Lobes<Real> value{Vec3<Real>(unshadowed), {}};
    const LightSample<Real> target = aim_packet(*this, light, surface, pixels.source_numbers(index, 0), active, value);
    unshadowed = luminance(value.total());
    return select(sees(opaque_pass, surface, light, target, active && unshadowed > 0.0f), unshadowed, Real(0));
  }
};

}  // namespace lightproof::megalights
