#include "realtime/megalights/inspect.h"

#include "realtime/deferred/spatial.h"
#include "realtime/megalights/debug_views.h"
#include "realtime/megalights/resolve.h"

namespace lightproof::megalights {

void add_debug_layers(const Device& device, const MegaLights& method, Image& image) {
  const FrameView& frame = method.frame();
  // The last stages run again, on the shaded frame in place of the accumulated one.
  const int pixel_count = frame.gbuffer.tiling.padded_count();
  const Buffer<LitTexel> noisy = device.allocate<LitTexel>(pixel_count);
  FrameView unfiltered = frame;
  unfiltered.shared.spatial = 0;
  unfiltered.accumulated = frame.shaded;
  unfiltered.lit = noisy.data();
  unfiltered.counters = nullptr;
  device.launch(pixel_count, FilterAndCompose<LobeBlur>{unfiltered});
  if (const auto& outside_pool = method.outside_pool()) outside_pool->shade(unfiltered);
  const Buffer<float> planes = device.allocate<float>(kDebugPlaneCount * image.pixel_count());
  device.launch(pixel_count, WriteDebugViews{unfiltered, planes.data()});

  size_t plane = 0;
  for (const char* name :
       {"tile_class.Y", "lights_per_cell.Y", "lights_weighted.Y", "rays.Y", "confidence.Y", "frames.Y",
        "caster_mismatch.Y", "before_denoising.R", "before_denoising.G", "before_denoising.B"}) {
    planes.read_into(image.add_channel(std::string(kDebugPrefix) + name), plane++ * image.pixel_count());
  }
}

ProbeResult probe_pixel(const Device& device, const FrameView& frame, const Tracer& opaque_pass, Int2 pixel) {
  const Buffer<PixelProbe> summary = device.allocate<PixelProbe>(1);
  const Buffer<LightProbe> lights = device.allocate<LightProbe>(frame.scene.light_count);
  const ProbeJob job{frame, opaque_pass, pixel, summary.data(), lights.data()};
  device.launch(1, ProbeSelection{job});
  device.launch(frame.scene.light_count, ProbeLights{job});

  ProbeResult result{summary.read().front()};
  if (!result.has_surface) return result;
  float total_weight = 0;
  for (const LightProbe& light : lights.read()) {
    result.lights.push_back({light, static_cast<int>(result.lights.size())});
    total_weight += light.weight;
  }
  for (ProbedLight& light : result.lights) light.probability = light.weight / max(total_weight, kTiny);
  for (int slot = 0; slot < frame.settings.samples_per_pixel && result.block != kNone; ++slot) {
    Sample sample;
    device.backend().copy_to_host(&sample, frame.samples + frame.sample_index(result.block, slot), sizeof(Sample));
    if (sample.light == kNone) break;
    ProbedLight& light = result.lights[sample.light];
    light.slots += sample.slots;
    light.rays += 1;
    light.blocked_rays += sample.weight == 0 ? 1 : 0;
    light.guided_as_hidden = sample.guided_as_hidden;
    light.scale += sample.weight;
    light.cap = weight_cap(frame.settings, sample);
  }
  return result;
}

}  // namespace lightproof::megalights
