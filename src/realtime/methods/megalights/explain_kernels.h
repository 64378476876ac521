// These kernels repeat light selection at one pixel of the last frame, and note how far each light got.
#pragma once

#include "realtime/methods/megalights/select.h"
#include "realtime/methods/megalights/shade.h"
#include "shading/light_reach.h"

namespace lightproof::internal::megalights {

// A light that reaches the pixel meets one of these fates. Only a candidate can be picked.
enum class Fate : uint8_t { kGridOverflow, kEarlyCull, kMinSampleWeight, kUnsampled, kCandidate };

struct ExplainedLight {
  Reach reach = Reach::kOff;
  Fate fate = Fate::kGridOverflow;
  float weight = 0;      // The weight includes history guiding.
  float unshadowed = 0;  // This is the luminance at the pixel itself.
};

struct ExplainedPixel {
  int block = kNone;  // The pixel took this block's samples.
  Int2 sampled_at;
};

struct ExplainJob : FrameView {
  Int2 pixel;  // The pixel must show a surface.
  ExplainedPixel* summary = nullptr;
  ExplainedLight* lights = nullptr;
};

// This kernel runs once, and records the weights that the selection stage's own loop gives.
struct ExplainSelection : ExplainJob {
  LP_HD void operator()(int /*item*/) const {
    *summary = {upsample_block(*this, gbuffer.tiling.index(pixel), pixel), pixel};
    if (summary->block == kNone) return;
    const int index = sampled_pixel(summary->block);
    const Int2 p = summary->sampled_at = gbuffer.tiling.pixel(index);
    const Surface<float> surface = gbuffer.surface(index, true);
    const Guide<float> guide = load_guide(*this, find_guide_source(*this, index, p, noise_position_of(*this, p)));
    const auto cell = static_cast<uint32_t>(grid.cell_at(p, gbuffer.depth[index]) + 1);
    for_each_candidate<AllFeatures>(
        *this, Bsdf<float>(surface), make_ltc_lobes(ltc, surface), guide, cell,
        [&](int light, float weight, const Weighing<float>& weighing) {
          lights[light] = {.fate = weighing.weight > 0 ? Fate::kCandidate : Fate::kMinSampleWeight, .weight = weight};
        });
  }
};

// This kernel settles each light's fate, after ExplainSelection. A light that selection never met has overflowed the
// grid, unless the kernel finds an earlier reason.
struct ExplainLights : ExplainJob {
  LP_HD void operator()(int index) const {
    const Light& light = scene.lights[index];
    ExplainedLight& entry = lights[index];
    const Surface<float> own = gbuffer.surface(gbuffer.tiling.index(pixel), true);
    entry.unshadowed =
        luminance(shade_unshadowed<AllFeatures>(*this, light, Bsdf<float>(own), make_ltc_lobes(ltc, own)).total());

    const bool sampled = is_sampled(light, settings);
    const Surface<float> surface = sampled ? gbuffer.surface(gbuffer.tiling.index(summary->sampled_at), true) : own;
    const LightOffset<float> offset(light, surface.position);
    entry.reach = reach_of(light, surface);
    if (!sampled) {
      entry.fate = Fate::kUnsampled;
    } else if (!passes_early_cull(*this, exposed_brightness(*this, light, offset, attenuation(light, offset)))) {
      entry.fate = Fate::kEarlyCull;
    } else if (entry.fate == Fate::kGridOverflow && entry.reach == Reach::kReaches &&
               light.shape == LightShape::kRect && VisibleRect<float>(light, surface.position).area() == 0) {
      // The grid also leaves out a rect whose barn doors hide it.
      entry.reach = Reach::kFacesAway;
    }
  }
};

}  // namespace lightproof::internal::megalights
