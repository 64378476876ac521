// The per-pixel cull, weighting and history guiding decide how likely a pixel is to sample each light.
#pragma once

#include "realtime/methods/megalights/frame.h"
#include "realtime/stages/one_light.h"

namespace lightproof::internal::megalights {

// A guide holds what a pixel knows of the last frame.
template <class Real>
struct Guide {
  LightSet<Real> visible;
  Real hidden_weight = 1;
};

struct GuideSource {
  int tile = kNone;  // The tile is kNone if there is no history or no guiding.
  bool valid = false;
};

// Reprojects, then picks one of the four nearest tiles by its bilinear weight.
LP_HD GuideSource find_guide_source(const FrameView& frame, int index, Int2 pixel, Int2 noise_position) {
  if (frame.settings.guide_mode == 0 || !frame.has_history) return {};
  const Float2 then = frame.gbuffer.previous_position(index, pixel);
  const auto whole = [](float x) { return static_cast<int>(floor(x)); };
  const Float2 tiles = (then + Float2{0.5f, 0.5f}) * (1.0f / kTileSize) - Float2{0.5f, 0.5f};
  float u = frame.noise(noise_position, Noise::kHistoryTile);
  Int2 tile{whole(tiles.x), whole(tiles.y)};
  tile.x += decide(u, fraction(tiles.x)) ? 1 : 0;
  tile.y += decide(u, fraction(tiles.y)) ? 1 : 0;
  return {frame.gbuffer.tiling.nearest_tile(tile),
          frame.gbuffer.was_seen_at(index, {whole(then.x + 0.5f), whole(then.y + 0.5f)},
                                    frame.shared.history_depth_tolerance)};
}

LP_HD Guide<float> load_guide(const FrameView& frame, GuideSource source) {
  if (source.tile == kNone) return {};
  return {frame.tile_history[source.tile].visible,
          source.valid ? frame.settings.hidden_weight : frame.settings.hidden_weight_without_history};
}

template <class Real>
LP_HD Mask<Real> counts_as_visible(const FrameView& frame, const LightSet<Real>& visible, int light) {
  return frame.brightened != nullptr && frame.brightened[light] != 0 ? Mask<Real>(true) : visible.holds(light);
}

template <class Real>
LP_HD Real guided_weight(const FrameView& frame, const Guide<Real>& guide, int light, Real weight) {
  return select(counts_as_visible(frame, guide.visible, light), weight, weight * guide.hidden_weight);
}

// Returns the early cull's estimate. It knows the light's colour, falloff and facing, and nothing of the surface.
template <class Real>
LP_HD Real exposed_brightness(const FrameView& frame, const Light& light, const LightOffset<Real>& offset,
                              Real attenuated) {
  const Real brightness = frame.exposure * luminance(light.intensity) * attenuated / offset.distance_squared;
  return light.shape == LightShape::kRect ? brightness * -dot(offset.direction, light.direction) : brightness;
}

template <class Real>
LP_HD Mask<Real> passes_early_cull(const FrameView& frame, Real exposed_brightness) {
  return exposed_brightness > frame.cull_threshold();
}

// A weighing records how far a light got through the culls, for one pixel or a packet.
template <class Real>
struct Weighing {
  Mask<Real> bright_enough = false;
  Real brightness = 0;
  Real unshadowed = 0;  // This is a luminance.
  Real weight = 0;      // The weight is before guiding, and is zero unless it is above the minimum.
};

// Fades a weak light to nothing at the weight where it stops being sampled, so that it has no visible edge.
template <class Real>
LP_HD Real weak_light_fade(const FrameView& frame, Real unshadowed_luminance) {
  const float least = frame.settings.min_sample_weight;
  if (frame.settings.fade_weak_lights == 0 || least == 0) return 1.0f;
  return saturate((frame.weight_of(unshadowed_luminance) / least - 1.0f) * (1 / frame.settings.fade_width));
}

template <class Has, class Real>
LP_HD Weighing<Real> weigh_light(const FrameView& frame, const Light& light, const Bsdf<Real>& bsdf,
                                 const LtcLobes<Real>& ltc, Mask<Real> active, bool culls_early = true) {
  const Surface<Real>& surface = bsdf.surface;
  Weighing<Real> result;
  active = active && may_reach(light, surface, Has::kLayers ? surface.transmits() : Mask<Real>(false));
  if (!any(active)) return result;

  const LightOffset<Real> offset(light, surface.position);
  const Real attenuated = attenuation(light, offset);
  result.brightness = exposed_brightness(frame, light, offset, attenuated);
  result.bright_enough =
      active && (culls_early ? passes_early_cull(frame, result.brightness) : result.brightness > 0.0f);
  if (!any(result.bright_enough)) return result;

  const Lobes<Real> lobes =
      shade_analytically<Has>(frame.scene, light, bsdf, ltc, offset, attenuated, result.bright_enough);
  result.unshadowed = select(result.bright_enough, luminance(lobes.total()), Real(0));
  // The closed forms can give nothing where the true light gives a little, and that must stay possible to sample.
  const bool needs_floor = frame.shared.exact_light_model != 0 && !light.is_delta();
  const Real weight = frame.weight_of(
      needs_floor ? result.unshadowed + min(result.brightness, 1.0f) * (1e-3f / frame.exposure) : result.unshadowed);
  result.weight = select(result.bright_enough && weight > frame.settings.min_sample_weight, weight, Real(0));
  return result;
}

}  // namespace lightproof::internal::megalights
