#include "realtime/megalights/replay.h"

#include <algorithm>
#include <numeric>

#include "core/image.h"
#include "core/parallel.h"
#include "realtime/deferred/spatial.h"
#include "realtime/megalights/audit_kernel.h"
#include "realtime/megalights/causes.h"

namespace lightproof::megalights {
namespace {

// The frame before its filters is the rung of the last cause that is on, so that one needs no replay.
int frames_own_rung(const std::vector<Cause>& causes) {
  int rung = kShadowMethod;
  while (rung > kLightSelection && !causes[rung].is_on) --rung;
  return rung;
}

}  // namespace

Replay::Replay(const DeviceScene& scene, const Accelerator& opaque_pass, const FrameView& frame, const Stages& stages,
               const LightGrid& grid, Configuration configuration, double typical_luminance)
    : scene_(&scene),
      opaque_pass_(&opaque_pass),
      frame_(&frame),
      stages_(&stages),
      grid_(&grid),
      configuration_(std::move(configuration)),
      world_(scene, opaque_pass),
      frame_tally_(scene.device(), scene.view().light_count, typical_luminance),
      variant_tally_(scene.device(), scene.view().light_count, typical_luminance),
      losses_(scene.device(), kExpectedRungs * scene.view().light_count, typical_luminance),
      luminance_(frame.gbuffer.tiling.pixel_count()) {
  const Device& device = scene.device();
  world_.select_lights(LightSubset::kAll);
  device.allocate(plane_, luminance_.size());
  device.allocate(outside_pool_, luminance_.size());
  device.allocate(expected_planes_, (kExpectedRungs + 1) * luminance_.size());
}

void Replay::prepare(FrameView& frame, bool counted) {
  frame.tally = counted ? frame_tally_.view() : TallyView{};
  frame.outside_pool = counted ? outside_pool_.data() : nullptr;
  if (counted) frame_tally_.clear();
}

std::vector<Cause> Replay::causes() const {
  return list_causes(configuration_, scene_->scene(), grid_->wanted_entries_per_cell());
}

void Replay::climb(const Visit& visit) {
  const std::vector<Cause> all = causes();
  const FrameView& frame = *frame_;
  climb_in_expectation(all, visit);
  climb_by_sampling(all, visit);
  // At full resolution these are the largest buffers of a study, so they make way for whatever comes next.
  samples_ = {};

  // The filters change nothing before them, so the rest is there in the frame's own buffers.
  const std::vector<double> by_light = frame_tally_.take(pixel_count());
  visit({frames_own_rung(all), luminance_of(frame, frame.shaded, outside_pool_.data()), by_light});
  if (all[kTemporalFilter].is_on)
    visit({kTemporalFilter, luminance_of(frame, frame.accumulated, outside_pool_.data())});
  if (all[kSpatialFilter].is_on) visit({kSpatialFilter, luminance_of(frame, nullptr, nullptr)});
}

void Replay::climb_in_expectation(const std::vector<Cause>& causes, const Visit& visit) {
  const FrameView& frame = *frame_;
  const bool sampled_rungs_need_it = frame.has_lights_outside_pool && frames_own_rung(causes) > kLightSelection;
  if (!sampled_rungs_need_it &&
      std::none_of(causes.begin(), causes.begin() + kExpectedRungs, std::mem_fn(&Cause::is_on)))
    return;
  const bool differs_by_run = world_.world().has_area_lights || causes[kHistoryGuiding].is_on;
  if (differs_by_run || expected_losses_.empty()) {
    scene_->device().launch(
        frame.gbuffer.tiling.padded_count(),
        ExpectLights{frame, opaque_pass_->tracer(), world_.world().lights, expected_planes_.data(), losses_.view()});
    expected_losses_ = losses_.take(pixel_count());
  }
  std::vector<double> by_light(frame.scene.light_count);
  for (int rung = 0; rung < kExpectedRungs; ++rung) {
    for (size_t light = 0; light < by_light.size(); ++light)
      by_light[light] += expected_losses_[kExpectedRungs * light + rung];
    if (rung > 0 && !causes[rung].is_on) continue;
    expected_planes_.read_into(luminance_, rung * luminance_.size());
    visit({rung, luminance_, by_light});
  }
}

void Replay::climb_by_sampling(const std::vector<Cause>& causes, const Visit& visit) {
  const auto shade = [&](int rung, const FrameView& frame) {
    stages_->resolve_samples(frame);
    stages_->shade(frame);
    std::vector<double> by_light = variant_tally_.take(pixel_count());
    for (size_t light = 0; light < by_light.size(); ++light) {
      if (!is_pooled(scene_->pose().lights[light], frame.settings))
        by_light[light] = expected_losses_[kExpectedRungs * light];
    }
    const float* outside_pool = expected_planes_.data() + ExpectLights::kOutsidePoolPlane * luminance_.size();
    visit({rung, luminance_of(frame, frame.shaded, outside_pool), by_light});
  };
  const auto sample = [&](const Configuration& settings) {
    const FrameView frame = variant(settings);
    stages_->select_lights(frame);
    stages_->trace_samples(frame);
    return frame;
  };

  const int own_rung = frames_own_rung(causes);
  const Configuration downsampled = configuration_.with_neutral("shadow_method");
  const Configuration capped = downsampled.with_neutral("downsample");
  if (own_rung > kLightSelection && (causes[kLightSelection].is_on || causes[kWeightCap].is_on)) {
    // The cap acts after the rays, so both rungs share them.
    FrameView frame = sample(capped.with_neutral("weight_cap"));
    shade(kLightSelection, frame);
    frame.settings = capped.get<Settings>();
    frame.settings.shading_passes = 1;
    if (own_rung > kWeightCap && causes[kWeightCap].is_on) shade(kWeightCap, frame);
  }
  // With downsampling off too, this is still what the shadow method is best compared with.
  const bool has_twin =
      frame_->settings.downsample_mode == 0 && (causes[kLightSelection].is_on || causes[kWeightCap].is_on);
  if (own_rung > kDownsample && !has_twin) shade(kDownsample, sample(downsampled));
}

FrameView Replay::variant(const Configuration& settings) {
  FrameView frame = *frame_;
  frame.configure(settings);
  frame.settings.shading_passes = 1;
  frame.pass = 0;
  frame.shadow_casters = opaque_pass_->tracer();
  frame.culled_nearness = nullptr;
  frame.counters = nullptr;
  frame.tile_results = nullptr;
  frame.tally = variant_tally_.view();
  frame.shaded = frame.previous;
  samples_.provide(scene_->device(), frame);
  return frame;
}

// Without `lighting`, of the frame as it was shown.
std::span<const float> Replay::luminance_of(const FrameView& frame, DemodulatedTexel* lighting, const float* extra) {
  const int count = frame.gbuffer.tiling.padded_count();
  if (lighting != nullptr) {
    ComposeLuminance compose{{frame}, extra, plane_.data()};
    compose.filter.shared.spatial = 0;
    compose.filter.accumulated = lighting;
    scene_->device().launch(count, compose);
  } else {
    scene_->device().launch(count, WriteLuminance{frame.gbuffer, frame.lit, plane_.data()});
  }
  plane_.read_into(luminance_);
  return luminance_;
}

std::vector<LightUse> Replay::audit_lights(std::span<const float> variance) {
  const Device& device = scene_->device();
  const Tiling& tiling = frame_->gbuffer.tiling;
  const int light_count = frame_->scene.light_count;
  const double mean_variance = max(mean_of(variance), 1e-30);
  std::vector<float> tiled(tiling.padded_count());
  for_each_tiled_pixel(tiling,
                       [&](size_t i, int index) { tiled[index] = static_cast<float>(variance[i] / mean_variance); });
  std::vector<float> by_block(tiled.size() / 4);
  parallel_for(by_block.size(),
               [&](size_t i) { by_block[i] = std::accumulate(&tiled[4 * i], &tiled[4 * i] + 4, 0.0f) / 4; });

  const Buffer<float> on_device = device.upload(by_block);
  const Buffer<float> reach = device.allocate<float>(light_count);
  Tally audit(device, kAuditColumns * light_count, 1);
  device.launch(static_cast<int>(by_block.size()), AuditLights{*frame_, on_device.data(), audit.view(), reach.data()});
  const std::vector<double> means = audit.take(pixel_count() / 4);
  std::vector<LightUse> uses;
  for (const float reach_m : reach.read()) {
    const double* light = &means[kAuditColumns * uses.size()];
    uses.push_back({light[kWeighed], light[kPicked], light[kBlocked], light[kNoise] * mean_variance,
                    light[kWeighed] > 0 ? std::expm1(light[kLogDistance] / light[kWeighed]) : 0, reach_m});
  }
  return uses;
}

}  // namespace lightproof::megalights
