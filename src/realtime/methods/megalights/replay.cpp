#include "realtime/methods/megalights/replay.h"

#include <algorithm>

#include "realtime/methods/megalights/causes.h"
#include "realtime/methods/megalights/replay_kernels.h"
#include "realtime/stages/spatial.h"

namespace lightproof::internal::megalights {
namespace {

// Returns the step of the last cause that is on. The unfiltered frame is that step, so it needs no replay.
int frames_own_step(const std::vector<Cause>& causes) {
  int step = kShadowMethod;
  while (step > kLightSelection && !causes[step].is_on) --step;
  return step;
}

}  // namespace

Replay::Replay(const DeviceScene& scene, const Accelerator& opaque_pass, const FrameView& frame, const Stages& stages,
               Configuration configuration, double typical_luminance)
    : scene_(&scene),
      opaque_pass_(&opaque_pass),
      frame_(&frame),
      stages_(&stages),
      configuration_(std::move(configuration)),
      world_(scene, opaque_pass),
      variant_tally_(scene.device(), scene.view().light_count, typical_luminance),
      losses_(scene.device(), kExpectedSteps * scene.view().light_count, typical_luminance),
      luminance_(frame.gbuffer.tiling.pixel_count()) {
  const Device& device = scene.device();
  world_.select_lights(LightSubset::kAll);
  device.allocate(plane_, luminance_.size());
  device.allocate(unsampled_, luminance_.size());
  device.allocate(expected_planes_, (kExpectedSteps + 1) * luminance_.size());
}

void Replay::prepare(FrameView& frame, bool counted) { frame.unsampled = counted ? unsampled_.data() : nullptr; }

void Replay::visit_steps(const std::vector<Cause>& causes, std::span<const double> by_light,
                         const AblationVisitor& visit) {
  LP_ASSERT(causes.size() == kSpatialFilter + 1 && causes[kShadowMethod].name == "shadow_method");
  const FrameView& frame = *frame_;
  visit_expected_steps(causes, visit);
  visit_sampled_steps(causes, visit);
  // At full resolution these are the largest buffers of a study, so they make way for whatever comes next.
  samples_ = {};

  // The filters change no earlier stage, so the frame's own buffers hold the remaining steps.
  visit({frames_own_step(causes), luminance_of(frame, frame.shaded, unsampled_.data()), by_light});
  if (causes[kTemporalFilter].is_on)
    visit({kTemporalFilter, luminance_of(frame, frame.accumulated, unsampled_.data())});
  if (causes[kSpatialFilter].is_on) visit({kSpatialFilter, luminance_of(frame, nullptr, nullptr)});
}

void Replay::visit_expected_steps(const std::vector<Cause>& causes, const AblationVisitor& visit) {
  const FrameView& frame = *frame_;
  const bool sampled_steps_need_it = frame.has_unsampled_lights && frames_own_step(causes) > kLightSelection;
  if (!sampled_steps_need_it &&
      std::none_of(causes.begin(), causes.begin() + kExpectedSteps, std::mem_fn(&Cause::is_on)))
    return;
  const bool differs_by_run = world_.world().has_area_lights || causes[kHistoryGuiding].is_on;
  if (differs_by_run || expected_losses_.empty()) {
    scene_->device().launch(
        frame.gbuffer.image_tiles,
        ExpectLights{frame, opaque_pass_->tracer(), world_.world().lights, expected_planes_.data(), losses_.view()});
    expected_losses_ = losses_.take(pixel_count());
  }
  std::vector<double> by_light(frame.scene.light_count);
  for (int step = 0; step < kExpectedSteps; ++step) {
    for (size_t light = 0; light < by_light.size(); ++light)
      by_light[light] += expected_losses_[kExpectedSteps * light + step];
    if (step > 0 && !causes[step].is_on) continue;
    expected_planes_.read_into(luminance_, step * luminance_.size());
    visit({step, luminance_, by_light});
  }
}

void Replay::visit_sampled_steps(const std::vector<Cause>& causes, const AblationVisitor& visit) {
  const auto shade = [&](int step, const FrameView& frame) {
    stages_->resolve_samples(frame);
    stages_->shade(frame);
    std::vector<double> by_light = variant_tally_.take(pixel_count());
    for (size_t light = 0; light < by_light.size(); ++light) {
      if (!is_sampled(scene_->pose().lights[light], frame.settings))
        by_light[light] = expected_losses_[kExpectedSteps * light];
    }
    const float* unsampled = expected_planes_.data() + ExpectLights::kUnsampledPlane * luminance_.size();
    visit({step, luminance_of(frame, frame.shaded, unsampled), by_light});
  };
  const auto sample = [&](const Configuration& settings) {
    const FrameView frame = variant(settings);
    stages_->select_lights(frame);
    stages_->trace_samples(frame);
    return frame;
  };

  const int own_step = frames_own_step(causes);
  const Configuration downsampled = configuration_.with_neutral("shadow_method");
  const Configuration capped = downsampled.with_neutral("downsample");
  if (own_step > kLightSelection && (causes[kLightSelection].is_on || causes[kWeightCap].is_on)) {
    // The cap acts after the rays, so both steps share them.
    FrameView frame = sample(capped.with_neutral("weight_cap"));
    shade(kLightSelection, frame);
    frame.settings = capped.get<Settings>();
    frame.settings.shading_passes = 1;
    if (own_step > kWeightCap && causes[kWeightCap].is_on) shade(kWeightCap, frame);
  }
  // Even with downsampling off, the shadow method is best compared with this step.
  const bool has_baseline =
      frame_->settings.downsample_mode == 0 && (causes[kLightSelection].is_on || causes[kWeightCap].is_on);
  if (own_step > kDownsample && !has_baseline) shade(kDownsample, sample(downsampled));
}

FrameView Replay::variant(const Configuration& settings) {
  FrameView frame = *frame_;
  frame.configure(settings);
  frame.settings.shading_passes = 1;
  frame.pass = 0;
  frame.shadow_casters = opaque_pass_->tracer();
  frame.culled_reversed_z = nullptr;
  frame.counters = nullptr;
  frame.tile_results = nullptr;
  frame.tally = {.luminance = variant_tally_.view(), .pixel_weights = frame.gbuffer.in_image};
  frame.shaded = frame.previous;
  samples_.provide(scene_->device(), frame);
  return frame;
}

// Returns the luminance of `lighting` or, if that is null, of the frame as it was shown.
std::span<const float> Replay::luminance_of(const FrameView& frame, DemodulatedTexel* lighting, const float* extra) {
  if (lighting != nullptr) {
    ComposeLuminance compose{{frame}, extra, plane_.data()};
    compose.filter.shared.spatial = 0;
    compose.filter.accumulated = lighting;
    scene_->device().launch(frame.gbuffer.image_tiles, compose);
  } else {
    scene_->device().launch(frame.gbuffer.image_tiles, WriteLuminance{frame.gbuffer, frame.lit, plane_.data()});
  }
  plane_.read_into(luminance_);
  return luminance_;
}

}  // namespace lightproof::internal::megalights
