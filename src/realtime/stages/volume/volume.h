// Fog and translucent layers are lit through one froxel volume.
#pragma once

#include "realtime/method.h"
#include "realtime/stages/light_grid.h"
#include "realtime/stages/volume/view.h"
#include "transport/camera_media_storage.h"

namespace lightproof::internal {

SettingTable volume_settings();
// Adds no causes for a scene without fog or translucency.
void add_volume_causes(const Configuration& settings, const Scene& scene, std::vector<Cause>& causes);

class LightVolumes {
 public:
  // `frame` must outlive this object.
  LightVolumes(const MethodInputs& inputs, const DeferredView& frame);

  // Returns how fast fog dims light on its way from a source. In an engine it does not dim it at all.
  float light_extinction_per_m() const {
    return view_.settings.dims_lights != 0 ? scene_->scene().fog.extinction_per_m : 0;
  }
  const LightGrid& grid() const { return grid_; }

  // Updates the froxels. If the frame is shown, it then puts the fog and translucent layers in front of its `lit`.
  void render(const FrameInputs& inputs, StageTimer& timer);

 private:
  void update_froxels(StageTimer& timer);

  const DeviceScene* scene_;
  const DeferredView* frame_;
  CameraMediaStorage layers_;
  LightGrid grid_;
  VolumeView view_;
  Buffer<int> directional_, slices_in_use_;
  Buffer<VolumeSample> samples_;
  Buffer<Float4> fog_, previous_fog_, integrated_;
  Buffer<LayerLight> layer_light_, previous_layer_light_;
};

}  // namespace lightproof::internal
