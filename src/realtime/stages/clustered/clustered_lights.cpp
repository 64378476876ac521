#include "realtime/stages/clustered/clustered_lights.h"

namespace lightproof::internal::clustered {

void mark_pages(const Device& device, const ClusteredView& view) {
  device.launch(view.gbuffer.active, MarkPages{view});
}

ClusteredLights::ClusteredLights(const DeviceScene& scene, const DeferredView& frame, ShadowMaps* maps,
                                 const LightGridShape& shape, const std::function<bool(const Light&)>& has,
                                 int tests_of_area_light)
    : device_(scene.device()),
      frame_(&frame),
      maps_(maps),
      grid_(scene, shape),
      directional_(list_directional_lights(scene, has, directional_on_device_)),
      tests_of_area_light_(tests_of_area_light) {}

void ClusteredLights::add_to_frame(const FrameInputs& inputs, const char* stage, StageTimer& timer) {
  if (inputs.scene_changed) grid_.build(frame_->gbuffer, 0, timer);
  // Pages outlive a frame, and nothing else here does.
  if (maps_ != nullptr) maps_->provide(timer, [&] { mark_pages(device_, view(*frame_)); });
  if (inputs.shown) timer.time_tiles(stage, [&] { shade(*frame_); });
}

void ClusteredLights::shade(const DeferredView& frame) const {
  device_.launch(frame.gbuffer.active, ShadeWithRays{view(frame)});
  if (maps_ != nullptr) device_.launch(frame.gbuffer.active, ShadeWithMaps{view(frame)});
}

}  // namespace lightproof::internal::clustered
