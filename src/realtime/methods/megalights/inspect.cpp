// This file holds the ways to inspect the last frame that the MegaLights model rendered.
#include <fmt/format.h>

#include <numeric>

#include "core/parallel.h"
#include "realtime/methods/megalights/audit_kernel.h"
#include "realtime/methods/megalights/debug_views.h"
#include "realtime/methods/megalights/explain_kernels.h"
#include "realtime/methods/megalights/megalights.h"
#include "realtime/methods/megalights/resolve.h"

namespace lightproof::internal::megalights {
namespace {

// `samples` are the pixel's rays to one light.
std::string describe_picks(const Settings& settings, std::span<const Sample> samples) {
  int slots = 0;
  size_t blocked = 0;
  float scale = 0;
  for (const Sample& sample : samples) {
    slots += sample.slots;
    blocked += sample.weight == 0 ? 1 : 0;
    scale += sample.weight;
  }
  std::string text = slots == 1 ? "picked" : fmt::format("picked {} times", slots);
  if (std::ssize(samples) < slots) text += ", merged into one ray";
  if (samples.back().guided_as_hidden) text += ", guided as hidden";
  if (blocked == samples.size()) return text + ", occluded";
  if (blocked > 0) text += fmt::format(", {} of {} rays occluded", blocked, samples.size());
  const float cap = weight_cap(settings, samples.back());
  return text + (scale > cap ? fmt::format(", scale {:.3g} capped at {:g}", scale, cap)
                             : fmt::format(", scale {:.3g}", scale));
}

}  // namespace

std::vector<DebugView> MegaLights::add_debug_views(Image& image) const {
  const Device& device = scene_->device();
  // The views are in the order of DebugPlane.
  std::vector<DebugView> views{{.name = "tile_class", .highest = kEmptyClass},
                               {"lights_per_cell"},
                               {"lights_weighted"},
                               {"rays"},
                               {"confidence"},
                               {"frames"},
                               {"caster_mismatch", DebugView::Kind::kSignedAmount}};
  LP_ASSERT(views.size() == kDebugPlaneCount);
  const Buffer<float> planes = device.allocate<float>(kDebugPlaneCount * image.pixel_count());
  device.launch(frame_.gbuffer.tiling.padded_count(), WriteDebugViews{frame_, planes.data()});
  for (size_t i = 0; i < views.size(); ++i)
    planes.read_into(image.add_channel(views[i].layer() + ".Y"), i * image.pixel_count());

  const Buffer<LitTexel> noisy = denoiser_.unfiltered();
  DeferredView unfiltered = frame_;
  unfiltered.lit = noisy.data();
  unfiltered.counters = nullptr;
  unfiltered.tally = {};
  if (unsampled_) unsampled_->shade(unfiltered);
  views.push_back(add_unfiltered_view(noisy, image));
  return views;
}

std::optional<LightSelection> MegaLights::explain_selection(Int2 pixel) const {
  const Device& device = scene_->device();
  const Buffer<ExplainedPixel> summary = device.allocate<ExplainedPixel>(1);
  const Buffer<ExplainedLight> explained = device.allocate<ExplainedLight>(frame_.scene.light_count);
  const ExplainJob job{frame_, pixel, summary.data(), explained.data()};
  device.launch(1, ExplainSelection{job});
  device.launch(frame_.scene.light_count, ExplainLights{job});

  const ExplainedPixel source = summary.read().front();
  std::map<int, std::vector<Sample>> picks;
  for (int slot = 0; slot < frame_.settings.samples_per_pixel && source.block != kNone; ++slot) {
    Sample sample;
    device.backend().copy_to_host(&sample, frame_.samples + frame_.sample_index(source.block, slot), sizeof(Sample));
    if (sample.light == kNone) break;
    picks[sample.light].push_back(sample);
  }
  const std::vector<ExplainedLight> lights = explained.read();
  float total_weight = 0;
  for (const ExplainedLight& light : lights) total_weight += light.weight;

  constexpr std::array kFates{"culled: grid overflow", "culled: brightness (early cull)",
                              "culled: minimum sample weight", "not sampled, but shaded in full", "not picked"};
  LightSelection selection{source.block == kNone ? std::nullopt : std::optional(source.sampled_at)};
  for (const ExplainedLight& light : lights) {
    const auto picked = picks.find(static_cast<int>(selection.lights.size()));
    selection.lights.push_back({light.reach, light.weight, light.weight / max(total_weight, kTiny), light.unshadowed,
                                picked == picks.end() ? kFates[static_cast<size_t>(light.fate)]
                                                      : describe_picks(frame_.settings, picked->second)});
  }
  return selection;
}

std::vector<LightUse> MegaLights::audit_lights(std::span<const float> variance) const {
  const Device& device = scene_->device();
  const int light_count = frame_.scene.light_count;
  const double mean_variance = max(mean_of(variance), 1e-30);
  const std::vector<float> tiled = in_frame_tiles(
      scene_->viewport(), parallel_map(variance.size(), [&](size_t i) { return variance[i] / mean_variance; }));
  std::vector<float> by_block(tiled.size() / 4);
  parallel_for(by_block.size(),
               [&](size_t i) { by_block[i] = std::accumulate(&tiled[4 * i], &tiled[4 * i] + 4, 0.0f) / 4; });

  const Buffer<float> on_device = device.upload(by_block);
  const Buffer<float> reach = device.allocate<float>(light_count);
  Tally audit(device, kAuditColumns * light_count, 1);
  device.launch(frame_.gbuffer.image_tiles, AuditLights{frame_, on_device.data(), audit.view(), reach.data()},
                kTilePixels / 4);
  const std::vector<double> means = audit.take(static_cast<double>(variance.size()) / 4);
  std::vector<LightUse> uses;
  for (const float reach_m : reach.read()) {
    const double* light = &means[kAuditColumns * uses.size()];
    uses.push_back({light[kPicked], light[kBlocked], light[kNoise] * mean_variance,
                    light[kWeighed] > 0 ? std::expm1(light[kLogDistance] / light[kWeighed]) : 0, reach_m});
  }
  return uses;
}

}  // namespace lightproof::internal::megalights
