#include "realtime/stages/frame_stages.h"

namespace lightproof::internal {

FrameStages::FrameStages(const MethodInputs& inputs, DeferredView& frame)
    : frame_(&frame), tables_(inputs.scene.device()), counters_(inputs.scene.device().allocate<WorkCounters>(1)) {
  frame.shared = inputs.settings.get<DeferredSettings>();
  frame.gbuffer.tiling = Tiling(inputs.scene.viewport().frame_size());
  frame.exposure = static_cast<float>(std::exp2(-inputs.ev100));
  frame.ltc = tables_.ltc.data();
  frame.lit = inputs.scene.device().allocate(lit_, frame.gbuffer.tiling.padded_count());
}

void FrameStages::begin_frame(const FrameInputs& inputs) {
  LP_ASSERT(inputs.gbuffer.tiling.size == frame_->gbuffer.tiling.size && (inputs.index > 0 || inputs.scene_changed));
  frame_->gbuffer = inputs.gbuffer;
  frame_->tally = inputs.tally;
  frame_->has_history = inputs.index > 0;
  frame_->noise = {tables_.blue_noise.data(), inputs.run_seed, inputs.index};
  frame_->counters = inputs.counted ? counters_.data() : nullptr;
  const Tiling& tiling = inputs.gbuffer.tiling;
  if (inputs.counted)
    counted_pixels_ += static_cast<double>(tiling.pixel_count()) * inputs.gbuffer.active.count / tiling.tile_count();
}

MethodCosts FrameStages::costs() const {
  LP_ASSERT(counted_pixels_ > 0);
  const std::vector<WorkCounters> counters = counters_.read();
  const WorkCounters& work = counters.front();
  const auto per_pixel = [&](const Counter& counter) { return counter.total() / counted_pixels_; };
  MethodCosts costs{.lights_weighted = per_pixel(work.lights_weighted),
                    .rays = per_pixel(work.rays),
                    .screen_traces = per_pixel(work.screen_traces),
                    .distant_screen_traces = per_pixel(work.distant_screen_traces),
                    .world_rays = per_pixel(work.world_rays),
                    .unsampled_light_rays = per_pixel(work.unsampled_rays)};
  if (work.map_look_ups.total() > 0) costs.shadow_map_look_ups = per_pixel(work.map_look_ups);
  if (work.volume_rays.total() > 0) costs.volume_rays = per_pixel(work.volume_rays);
  return costs;
}

}  // namespace lightproof::internal
