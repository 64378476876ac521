// These kernels find what MegaLights would give on average, by shading and tracing every light rather than a sample.
#pragma once

#include "realtime/methods/megalights/causes.h"
#include "realtime/methods/megalights/select.h"
#include "transport/light_tree.h"

namespace lightproof::internal::megalights {

// The causes before light selection leave nothing to chance but the point on each light.
inline constexpr int kExpectedSteps = kLightSelection;

// A packet holds several pixels, with all that it takes to weigh lights for them.
template <class Real>
struct PixelPacket {
  Surface<Real> surface;
  LtcLobes<Real> lobes;
  Guide<Real> guide;
  Bits<Real> cells = 0U;  // Each lane holds its grid cell plus one, or 0 if the image shows no surface there.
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
    if (!frame.gbuffer.has_surface(index) || (frame.gbuffer.in_image != nullptr && frame.gbuffer.in_image[index] == 0))
      return;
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

// Returns whether a shadow ray without any of a game's short cuts gets through.
template <class Real>
LP_HD Mask<Real> sees(const Tracer& tracer, const Surface<Real>& surface, const Light& light,
                      const LightSample<Real>& target, Mask<Real> active) {
  if (!light.casts_shadows) return active;
  active = active && leaves_surface(surface, target);
  return active &&
         !tracer.occluded<true>(surface.shadow_ray(target.direction, target.distance_m, light.mounting), active);
}

// This kernel computes the first steps of the ablation for each pixel, all from one ray to each light.
struct ExpectLights : FrameView {
  static constexpr int kResidentBlocks = 3;
  static constexpr int kUnsampledPlane = kExpectedSteps;

  Tracer opaque_pass;
  LightTreeView lights;
  float* planes = nullptr;  // The planes hold each step's luminance in rows, and then that of the unsampled lights.
  // For each light, this sums what it gives under the light model, and then what each later cause takes.
  TallyView losses;

  template <class Real>
  LP_HD void run(int first) const {
    const PixelPacket<Real> pixels(*this, [&](int lane) { return first + lane; });
    Real last_in_cell = -1.0f;
    for (int i = 0; i < kLanes<Real>; ++i) {
      const auto key = get_lane<uint32_t>(pixels.cells, i);
      if (key != 0) set_lane(last_in_cell, i, static_cast<float>(grid.last_listed(grid.cells[key - 1])));
    }
    const Bsdf<Real> bsdf(pixels.surface);
    std::array<Real, kExpectedSteps + 1> sums{};
    lights.for_each_reaching(pixels.surface, pixels.surface.transmits(), [&](int index) {
      const Light& light = scene.lights[index];
      const Weighing<Real> weighing = weigh_light<AllFeatures>(*this, light, bsdf, pixels.lobes, true, false);
      if (!any(weighing.bright_enough)) return;
      Real unshadowed = weighing.unshadowed;
      const Real value = trace(pixels, index, weighing.bright_enough, unshadowed);
      if (!any(value > 0.0f)) return;

      // Each step calls the same function as light selection does, so that the two cannot disagree.
      const Mask<Real> bright = passes_early_cull(*this, weighing.brightness);
      const Mask<Real> listed =
          Mask<Real>(light.shape == LightShape::kDirectional) || last_in_cell >= static_cast<float>(index);
      std::array<Real, kExpectedSteps> kept;
      kept[kLightModel] = value;
      kept[kGridOverflow] = select(listed || !bright, value, Real(0));
      kept[kEarlyCull] = select(listed && bright, value, Real(0));
      kept[kMinSampleWeight] =
          select(weighing.weight > 0.0f, kept[kEarlyCull] * weak_light_fade(*this, unshadowed), Real(0));
      kept[kHistoryGuiding] =
          select(guided_weight(*this, pixels.guide, index, Real(1)) > 0.0f, kept[kMinSampleWeight], Real(0));
      const bool sampled = is_sampled(light, settings);
      if (!sampled) sums[kUnsampledPlane] += value;
      LP_UNROLL
      for (int step = 0; step < kExpectedSteps; ++step) {
        sums[step] += sampled ? kept[step] : value;
        const Real change = step == 0 ? value : kept[step] - kept[max(step - 1, 0)];
        if ((sampled || step == 0) && any(abs(change) > 0.0f))
          losses.add(first, kExpectedSteps * index + step, tally.weighted(first, change));
      }
    });
    write_planes(first, sums);
  }

  template <class Real>
  LP_HD void write_planes(int first, const std::array<Real, kExpectedSteps + 1>& sums) const {
    for (int i = 0; i < kLanes<Real>; ++i) {
      const Int2 p = gbuffer.tiling.pixel(first + i);
      if (!gbuffer.tiling.contains(p)) continue;
      LP_UNROLL
      for (int plane = 0; plane <= kExpectedSteps; ++plane)
        planes[gbuffer.tiling.in_rows(p, plane)] = get_lane<float>(sums[plane], i);
    }
  }

  // Returns the light's shadowed luminance. The exact model replaces `unshadowed` by its value at the traced point.
  template <class Real>
  LP_HD Real trace(const PixelPacket<Real>& pixels, int index, Mask<Real> active, Real& unshadowed) const {
    const Light& light = scene.lights[index];
    const Surface<Real>& surface = pixels.surface;
    Lobes<Real> value{Vec3<Real>(unshadowed), {}};
    const LightSample<Real> target =
        sample_light_point(*this, light, surface, pixels.source_numbers(index, 0), active, value);
    unshadowed = luminance(value.total());
    return select(sees(opaque_pass, surface, light, target, active && unshadowed > 0.0f), unshadowed, Real(0));
  }
};

}  // namespace lightproof::internal::megalights
