#include "realtime/deferred/stages.h"

#include <algorithm>

#include "realtime/deferred/shadow_rays.h"
#include "realtime/deferred/spatial.h"

namespace lightproof {

FrameStages::FrameStages(const MethodInputs& inputs, DeferredView& frame)
    : frame_(&frame), tables_(inputs.scene.device()), counters_(inputs.scene.device().allocate<WorkCounters>(1)) {
  frame.shared = inputs.settings.get<DeferredSettings>();
  frame.gbuffer.tiling = Tiling(inputs.scene.scene().size);
  frame.exposure = static_cast<float>(std::exp2(-inputs.ev100));
  frame.ltc = tables_.ltc.data();
  frame.lit = inputs.scene.device().allocate(lit_, frame.gbuffer.tiling.padded_count());
}

void FrameStages::begin_frame(const FrameInputs& inputs) {
  frame_->gbuffer = inputs.gbuffer;
  frame_->has_history = inputs.index > 0;
  frame_->noise = {tables_.blue_noise.data(), inputs.run_seed, inputs.index};
  frame_->counters = inputs.counted ? counters_.data() : nullptr;
  counted_frames_ += inputs.counted ? 1 : 0;
}

MethodCosts FrameStages::costs() const {
  const std::vector<WorkCounters> counters = counters_.read();
  const WorkCounters& work = counters.front();
  const auto per_pixel = [&](const Counter& counter) {
    return counter.total() / counted_frames_ / static_cast<double>(frame_->gbuffer.tiling.pixel_count());
  };
  MethodCosts costs{{{"lights_weighted", per_pixel(work.lights_weighted)},
                     {"rays", per_pixel(work.rays)},
                     {"screen_traces", per_pixel(work.screen_traces)},
                     {"distant_screen_traces", per_pixel(work.distant_screen_traces)},
                     {"world_rays", per_pixel(work.world_rays)},
                     {"unsampled_light_rays", per_pixel(work.unsampled_rays)}}};
  if (work.map_look_ups.total() > 0) costs.per_pixel["shadow_map_look_ups"] = per_pixel(work.map_look_ups);
  if (work.volume_rays.total() > 0) costs.per_pixel["volume_rays"] = per_pixel(work.volume_rays);
  return costs;
}

DirectStages::DirectStages(const MethodInputs& inputs, DeferredView& frame)
    : scene_(&inputs.scene),
      frame_(&frame),
      basics_(inputs, frame),
      shadow_casters_(inputs.scene, inputs.opaque_pass,
                      {frame.shared.use_proxies != 0, frame.shared.evaluate_materials != 0, frame.shared.far_field != 0,
                       frame.shared.cull_distance_cm * kMetresPerCm, frame.shared.cull_angle_degrees}),
      atlas_(inputs.scene, frame.shared.atlas_slot_size) {
  if (std::ranges::any_of(scene_->pose().lights,
                          [&](const Light& light) { return frame.shared.gives_a_map_to(light); }))
    maps_.emplace(inputs.scene, inputs.opaque_pass, frame);
  if (scene_->scene().is_veiled()) volumes_.emplace(inputs, frame);
}

void DirectStages::begin_frame(const FrameInputs& inputs, StageTimer& timer) {
  basics_.begin_frame(inputs);
  if (maps_) maps_->begin_frame(inputs);
  if (!inputs.scene_changed) return;
  DeferredView& frame = *frame_;
  frame.scene = scene_->view();
  frame.scene.textures = atlas_.textures();
  frame.scene.dimming_per_m = volumes_ ? volumes_->dimming_per_m() : 0;
  shadow_casters_.follow_pose();
  frame.shadow_casters = shadow_casters_.tracer();
  frame.culled_nearness = nullptr;
  if (shadow_casters_.culled() == nullptr || frame.shared.distant_screen_traces == 0) return;
  const Tiling& tiling = frame.gbuffer.tiling;
  frame.culled_nearness = culled_nearness_.size() > 0
                              ? culled_nearness_.data()
                              : scene_->device().allocate(culled_nearness_, tiling.pixel_count());
  timer.time("depth of culled objects",
             [&] { scene_->device().launch(tiling.padded_count(), KeepCulledDepth{frame}); });
}

void DirectStages::end_frame(const FrameInputs& inputs, StageTimer& timer) {
  if (volumes_) volumes_->render(inputs, timer);
}

double DirectStages::wanted_pool_per_cell(double wanted_per_cell) const {
  return volumes_ ? max(wanted_per_cell, volumes_->grid().wanted_entries_per_cell()) : wanted_per_cell;
}

MethodCosts DirectStages::costs() const {
  MethodCosts costs = basics_.costs();
  if (maps_) maps_->add_costs(costs);
  std::vector<std::string> overflows;
  if (volumes_) volumes_->grid().report_overflow(overflows);
  for (const std::string& overflow : overflows) costs.warnings.push_back("for fog and translucency, " + overflow);
  return costs;
}

Denoiser::Denoiser(const Device& device, DeferredView& frame) : device_(device), frame_(&frame) {
  const int pixel_count = frame.gbuffer.tiling.padded_count();
  frame.shaded = device.allocate(shaded_, pixel_count);
  for (auto* history : {&previous_, &accumulated_}) device.allocate(*history, pixel_count);
  for (auto* history : {&previous_state_, &state_}) device.allocate(*history, pixel_count);
}

void Denoiser::filter(bool shown, StageTimer& timer) {
  DeferredView& frame = *frame_;
  const int pixel_count = frame.gbuffer.tiling.padded_count();
  std::swap(previous_, accumulated_);
  std::swap(previous_state_, state_);
  frame.previous = previous_.data();
  frame.previous_state = previous_state_.data();
  frame.accumulated = accumulated_.data();
  frame.state = state_.data();

  timer.time("temporal filter", [&] { device_.launch(pixel_count, AccumulateFrames{frame}); });
  // This feeds no later frame.
  if (!shown) return;
  timer.time("spatial filter", [&] {
    if (frame.shared.keeps_rare_samples != 0) {
      device_.launch(pixel_count, FilterAndCompose<MutualBlur>{frame});
    } else {
      device_.launch(pixel_count, FilterAndCompose<LobeBlur>{frame});
    }
  });
}

}  // namespace lightproof
