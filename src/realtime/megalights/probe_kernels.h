// Replays one pixel of the last frame, light by light, beside the truth.
#pragma once

#include "realtime/clustered/shade.h"
#include "realtime/megalights/select.h"
#include "realtime/megalights/shade.h"
#include "shading/direct_light.h"

namespace lightproof::megalights {

// In the order of the tests. All but the last two say why a light was no candidate.
enum class Fate : uint8_t {
  kOff,
  kOtherChannel,
  kOutOfRange,
  kFacesAway,
  kBelowHorizon,
  kEarlyCull,
  kGridOverflow,
  kMinSampleWeight,
  kOutsidePool,
  kCandidate,
};

struct LightProbe {
  Fate fate = Fate::kOff;
  float weight = 0;      // after guiding
  float unshadowed = 0;  // luminance at the probed pixel, as the mirror shades it
  float contribution = 0;
  float truth = 0;
  float truth_variance = 0;
};

struct PixelProbe {
  bool has_surface = false;
  int block = kNone;  // the sampled pixel whose lights it used
  Int2 sampled_at;
};

struct ProbeJob : FrameView {
  Tracer opaque_pass;
  Int2 pixel;
  PixelProbe* summary = nullptr;
  LightProbe* lights = nullptr;
};

// Kernel, for one item: the selection stage's own loop gives the weights.
struct ProbeSelection : ProbeJob {
  LP_HD void operator()(int /*item*/) const {
    const int own = gbuffer.tiling.index(pixel);
    if (!gbuffer.has_surface(own)) return;
    *summary = {true, borrow_block(*this, own, pixel), pixel};
    if (summary->block == kNone) return;
    const int index = sampled_pixel(summary->block);
    const Int2 p = summary->sampled_at = gbuffer.tiling.pixel(index);
    const Surface<float> surface = gbuffer.surface(index, true);
    const Guide<float> guide = load_guide(*this, find_guide_source(*this, index, p, noise_position_of(*this, p)));
    const auto cell = static_cast<uint32_t>(grid.cell_at(p, gbuffer.depth[index]) + 1);
    for_each_candidate<AllFeatures>(*this, Bsdf<float>(surface), make_ltc_lobes(ltc, surface), guide, cell,
                                    [&](int light, float weight, const Weighing<float>& weighing) {
                                      lights[light] = {weighing.weight > 0 ? Fate::kCandidate : Fate::kMinSampleWeight,
                                                       weight};
                                    });
  }
};

// Kernel, for each light, after ProbeSelection.
struct ProbeLights : ProbeJob {
  static constexpr int kBatches = 16;
  static constexpr int kBatchSize = 256;

  LP_HD void operator()(int index) const {
    if (!summary->has_surface) return;
    const Light& light = scene.lights[index];
    const Surface<float> surface = gbuffer.surface(gbuffer.tiling.index(pixel), true);
    const Bsdf<float> bsdf(surface);
    LightProbe& probe = lights[index];
    const bool pooled = is_pooled(light, settings);
    probe.fate =
        fate_of(light, gbuffer.surface(gbuffer.tiling.index(pooled ? summary->sampled_at : pixel), true), probe.fate);
    measure_truth(light, bsdf, probe);

    const LtcLobes<float> lobes = make_ltc_lobes(ltc, surface);
    const Lobes<float> analytic = shade_unshadowed<AllFeatures>(*this, light, bsdf, lobes);
    probe.unshadowed = luminance(analytic.total());
    for (int slot = 0; slot < settings.samples_per_pixel && summary->block != kNone; ++slot) {
      const int place = sample_index(summary->block, slot);
      const Sample sample = samples[place];
      if (sample.light != index || shading_weights[place] == 0) continue;
      const Lobes<float> shaded_light =
          shared.exact_light_model != 0 ? shade_exactly(*this, light, surface, sample.source_numbers()) : analytic;
      probe.contribution += luminance(shaded_light.total()) * shading_weights[place] *
                            weak_light_fade(*this, luminance(shaded_light.total()));
    }
    if (probe.fate != Fate::kOutsidePool) return;
    RayCounts rays;
    const clustered::ShadeWithRays in_full{{*this, {}, {}, kRaysOutsidePool}};
    const int own = gbuffer.tiling.index(pixel);
    probe.contribution = luminance(
        in_full
            .shade<float>(index, {.seeds = seed_at(own), .shift = in_full.lattice_shift(own)}, bsdf, lobes, true, rays)
            .total());
  }

  // `in_cell` is what selection found, or kOff for a light that was not in the cell's list.
  LP_HD Fate fate_of(const Light& light, const Surface<float>& surface, Fate in_cell) const {
    const LightOffset<float> offset(light, surface.position);
    if (max_component(light.intensity) == 0) return Fate::kOff;
    if ((light.channels & surface.channels) == 0) return Fate::kOtherChannel;
    if (offset.distance_squared * light.inverse_range_squared >= 1) return Fate::kOutOfRange;
    if (attenuation(light, offset) == 0 || !may_reach(light, surface, true)) return Fate::kFacesAway;
    if (!may_reach(light, surface, surface.transmits())) return Fate::kBelowHorizon;
    if (!is_pooled(light, settings)) return Fate::kOutsidePool;
    if (exposed_brightness(*this, light, offset, attenuation(light, offset)) <= cull_threshold())
      return Fate::kEarlyCull;
    if (in_cell != Fate::kOff) return in_cell;
    // The grid also leaves out a rect whose barn doors hide it.
    const bool shut_off = light.shape == LightShape::kRect && VisibleRect<float>(light, surface.position).area() == 0;
    return shut_off ? Fate::kFacesAway : Fate::kGridOverflow;
  }

  LP_HD void measure_truth(const Light& light, const Bsdf<float>& bsdf, LightProbe& probe) const {
    if (!may_reach(light, bsdf.surface, bsdf.surface.transmits())) return;
    const auto shadow = [&](const Ray<float>& ray, bool) { return Rgb(opaque_pass.occluded(ray) ? 0.0f : 1.0f); };
    const int batches = light.is_delta() ? 1 : kBatches;
    const int batch_size = light.is_delta() ? 1 : kBatchSize;
    double sum = 0;
    double squares = 0;
    for (int batch = 0; batch < batches; ++batch) {
      double mean = 0;
      for (int i = 0; i < batch_size; ++i) {
        SobolSampler<> sampler(hash(noise.seed, batch), i);
        const Float2 on_source = sampler.next_2d();
        const Float2 choices = sampler.next_2d();
        const GlossyProbe<float> glossy = draw_glossy_probe(bsdf, sampler.next_2d(), choices.y);
        mean += luminance(
            estimate_light(opaque_pass.scene, light, bsdf, glossy, {on_source.x, on_source.y, choices.x}, true, shadow)
                .total());
      }
      sum += mean / batch_size;
      squares += square(mean / batch_size);
    }
    probe.truth = static_cast<float>(sum / batches);
    if (batches > 1)
      probe.truth_variance = static_cast<float>(max(squares - square(sum) / batches, 0.0) / (batches * (batches - 1)));
  }
};

}  // namespace lightproof::megalights
