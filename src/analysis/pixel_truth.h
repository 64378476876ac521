// This file measures what each light truly gives to one pixel.
#pragma once

#include "core/random.h"
#include "realtime/gbuffer_view.h"
#include "shading/direct_light.h"
#include "shading/light_reach.h"

namespace lightproof::internal {

// The values are the luminance that leaves the opaque surface.
struct LightTruth {
  Reach reach = Reach::kOff;
  float unshadowed = 0, shadowed = 0;
  float variance = 0;  // This is the variance of the shadowed value.
};

// This kernel estimates each light's value at the pixel, with and without its shadow.
struct MeasurePixelTruth {
  static constexpr int kBatches = 16;
  static constexpr int kBatchSize = 256;

  GBufferView gbuffer;
  Tracer opaque_pass;
  int pixel_index = 0;
  uint32_t seed = 0;
  LightTruth* lights = nullptr;

  LP_HD void operator()(int index) const {
    const Light& light = opaque_pass.scene.lights[index];
    const Surface<float> surface = gbuffer.surface(pixel_index, true);
    lights[index] = {reach_of(light, surface)};
    if (!may_reach(light, surface, surface.transmits())) return;
    const Bsdf<float> bsdf(surface);
    const int batches = light.is_delta() ? 1 : kBatches;
    double unshadowed = 0;
    double sum = 0;
    double squares = 0;
    for (int batch = 0; batch < 2 * batches; ++batch) {
      const bool has_shadows = batch < batches;
      const double mean = batch_mean(light, bsdf, batch % batches, has_shadows);
      (has_shadows ? sum : unshadowed) += mean;
      if (has_shadows) squares += square(mean);
    }
    lights[index].unshadowed = static_cast<float>(unshadowed / batches);
    lights[index].shadowed = static_cast<float>(sum / batches);
    if (batches > 1)
      lights[index].variance =
          static_cast<float>(max(squares - square(sum) / batches, 0.0) / (batches * (batches - 1)));
  }

  LP_HD double batch_mean(const Light& light, const Bsdf<float>& bsdf, int batch, bool has_shadows) const {
    const auto shadow = [&](const Ray<float>& ray, bool) {
      return Rgb(has_shadows && opaque_pass.occluded(ray) ? 0.0f : 1.0f);
    };
    const int count = light.is_delta() ? 1 : kBatchSize;
    double sum = 0;
    for (int i = 0; i < count; ++i) {
      SobolSampler<> sampler(hash(seed, batch), i);
      const Float2 on_source = sampler.next_2d();
      const Float2 choices = sampler.next_2d();
      const GlossySample<float> glossy = sample_glossy_lobe(bsdf, sampler.next_2d(), choices.y);
      sum += luminance(
          estimate_light(opaque_pass.scene, light, bsdf, glossy, {on_source.x, on_source.y, choices.x}, true, shadow)
              .total());
    }
    return sum / count;
  }
};

}  // namespace lightproof::internal
