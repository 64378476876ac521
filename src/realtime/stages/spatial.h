// This file runs the spatial filter, and turns demodulated lighting back into radiance.
#pragma once

#include "realtime/stages/temporal.h"

namespace lightproof::internal {

// This is MegaLights' blur of one lobe.
class LobeBlur {
 public:
  // The blur acts only where the accumulated value is still unsure by more than `threshold` of itself.
  LP_HD LobeBlur(const Float4& centre, float frames, float threshold) : sum_{centre.xyz, 1}, luma_(centre.xyz.x) {
    const float variance = centre.w - square(luma_);
    if (variance > square(threshold * luma_) * frames) inverse_deviation_ = rsqrt(max(variance, 1e-36f));
  }

  LP_HD bool is_needed() const { return inverse_deviation_ > 0; }

  LP_HD void add(const Float4& tap, float weight, int /*taps*/) {
    if (is_needed())
      sum_ = sum_ + Float4{tap.xyz, 1} * (weight / (1 + square((tap.xyz.x - luma_) * inverse_deviation_)));
  }

  LP_HD Rgb result() const { return max(from_ycocg(sum_.xyz / sum_.w), Rgb()); }

 private:
  Float4 sum_;
  float luma_;
  float inverse_deviation_ = 0;
};

// This blur conserves the total. Two pixels have the same weight in each other's sums, and what a tap is denied stays
// with the centre. So a dark pixel takes in just the light that a bright one gives up.
class SymmetricBlur {
 public:
  LP_HD SymmetricBlur(const Float4& centre, float /*frames*/, float /*threshold*/)
      : centre_(centre), sum_(centre.xyz) {}

  static LP_HD bool is_needed() { return true; }

  LP_HD void add(const Float4& tap, float weight, int taps) {
    // A reservoir keeps its sample for many frames, so the history is hardly surer than one of them. A difference
    // counts as real only beyond two deviations of the noisier pixel's frames.
    const float variance = max(max(centre_.w - square(centre_.xyz.x), tap.w - square(tap.xyz.x)), 1e-24f);
    const float difference = square(tap.xyz.x - centre_.xyz.x) / (8 * variance);
    sum_ += (tap.xyz - centre_.xyz) * (weight / (square(1 + difference) * static_cast<float>(taps + 1)));
  }

  LP_HD Rgb result() const { return max(from_ycocg(sum_), Rgb()); }

 private:
  Float4 centre_;
  Float3 sum_;
};

// This kernel blurs each pixel's lighting, and multiplies the albedo back in.
template <class Blur>
struct FilterAndCompose : DeferredView {
  LP_HD void operator()(int index) const { lit[index] = radiance(index); }

  LP_HD LitTexel radiance(int index) const {
    if (!gbuffer.has_surface(index)) return {};
    const DemodulatedTexel centre = accumulated[index];
    const HistoryState history = state[index];
    Blur diffuse(centre.diffuse, history.diffuse_frames, shared.spatial_threshold);
    Blur specular(centre.specular, history.specular_frames, shared.spatial_threshold);
    if (shared.spatial != 0 && (diffuse.is_needed() || specular.is_needed())) gather(index, history, diffuse, specular);
    const Surface<float> surface = gbuffer.surface(index, true);
    const Lobes<float> albedo = albedos(surface, make_ltc_lobe(ltc, surface.normal, surface.view, surface.alpha));
    return {{diffuse.result() * albedo.diffuse}, {specular.result() * albedo.specular}};
  }

  LP_HD void gather(int index, const HistoryState& history, Blur& diffuse, Blur& specular) const {
    const float strength = 1 - trust_from_confidence(shared, history.lagged_confidence);
    if (strength == 0) return;
    const Int2 pixel = gbuffer.tiling.pixel(index);
    const Float3 position = Float4(gbuffer.position[index]).xyz;
    const Float4 normal = gbuffer.normal[index];
    const bool disoccluded = shared.temporal != 0 && history.diffuse_frames <= 2;
    const int taps = shared.spatial_taps * (disoccluded ? 2 : 1);
    const float rotation = noise(pixel, Noise::kSpatialRotation);
    for (int k = 0; k < taps; ++k) {
      // A golden-angle spiral covers the disc evenly with any number of taps.
      const auto step = static_cast<float>(k);
      const Float2 offset = sample_disc({(step + 0.5f) / static_cast<float>(taps), rotation + step * 0.618034f}) *
                            shared.spatial_radius_pixels;
      const Int2 p = pixel + Int2{static_cast<int>(floor(offset.x + 0.5f)), static_cast<int>(floor(offset.y + 0.5f))};
      if (!gbuffer.tiling.contains(p)) continue;
      const int other = gbuffer.tiling.index(p);
      const Float4 other_normal = gbuffer.normal[other];
      if (other_normal.w == 0) continue;
      // The weight is the 16th power of the normals' cosine for diffuse light, and the 64th for specular.
      const float facing = square(square(square(square(saturate(dot(normal.xyz, other_normal.xyz))))));
      const float weight =
          strength * facing * plane_weight(position, normal, Float4(gbuffer.position[other]).xyz, 0.01f);
      const DemodulatedTexel tap = accumulated[other];
      diffuse.add(tap.diffuse, weight, taps);
      specular.add(tap.specular, weight * facing * square(facing), taps);
    }
  }
};

// This kernel does the same for each pixel, but writes a plane of luminance through write_luminance().
struct ComposeLuminance {
  FilterAndCompose<LobeBlur> filter;
  const float* extra = nullptr;
  float* plane = nullptr;

  LP_HD void operator()(int index) const {
    write_luminance(filter.gbuffer, index, filter.radiance(index), extra, plane);
  }
};

}  // namespace lightproof::internal
