#include "realtime/stages/direct/direct_stages.h"

#include <algorithm>

#include "realtime/stages/shadow_rays.h"

namespace lightproof::internal {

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
  if (scene_->scene().has_camera_media()) volumes_.emplace(inputs, frame);
}

void DirectStages::begin_frame(const FrameInputs& inputs, StageTimer& timer) {
  basics_.begin_frame(inputs);
  if (maps_) maps_->begin_frame(inputs);
  if (!inputs.scene_changed) return;
  DeferredView& frame = *frame_;
  frame.scene = scene_->view();
  frame.scene.textures = atlas_.textures();
  frame.scene.light_extinction_per_m = volumes_ ? volumes_->light_extinction_per_m() : 0;
  shadow_casters_.follow_pose();
  frame.shadow_casters = shadow_casters_.tracer();
  frame.culled_reversed_z = nullptr;
  if (shadow_casters_.culled() == nullptr || frame.shared.distant_screen_traces == 0) return;
  const Tiling& tiling = frame.gbuffer.tiling;
  frame.culled_reversed_z = culled_reversed_z_.size() > 0
                                ? culled_reversed_z_.data()
                                : scene_->device().allocate(culled_reversed_z_, tiling.pixel_count());
  timer.time("depth of culled objects",
             [&] { scene_->device().launch(tiling.padded_count(), KeepCulledDepth{frame}); });
}

void DirectStages::end_frame(const FrameInputs& inputs, StageTimer& timer) {
  if (volumes_) volumes_->render(inputs, timer);
}

double DirectStages::wanted_capacity_per_cell(double wanted_per_cell) const {
  return volumes_ ? max(wanted_per_cell, volumes_->grid().wanted_entries_per_cell()) : wanted_per_cell;
}

Footprint DirectStages::widen(Footprint own) const {
  // A pixel reads the columns of froxels next to its own, which share their samples with one more.
  if (volumes_) own.in_own_frame = max(own.in_own_frame, 2 * kTileSize);
  own.is_approximate = maps_.has_value();
  return own;
}

MethodCosts DirectStages::costs() const {
  MethodCosts costs = basics_.costs();
  if (maps_) maps_->add_costs(costs);
  std::vector<std::string> overflows;
  if (volumes_) volumes_->grid().report_overflow(overflows);
  for (const std::string& overflow : overflows) costs.warnings.push_back("for fog and translucency, " + overflow);
  return costs;
}

MethodInputs with_exact_lights(MethodInputs inputs) {
  inputs.settings =
      inputs.settings.with_neutral("light_model").with_neutral("grid_overflow").with_neutral("shadow_maps");
  return inputs;
}

}  // namespace lightproof::internal
