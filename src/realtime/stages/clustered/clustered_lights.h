// This file shades a set of lights in full: all of a frame's, or those that MegaLights does not sample.
#pragma once

#include "realtime/stages/clustered/shade.h"
#include "realtime/stages/light_grid.h"
#include "realtime/stages/shadow_maps/shadow_maps.h"

namespace lightproof::internal::clustered {

void mark_pages(const Device& device, const ClusteredView& view);

class ClusteredLights {
 public:
  // `shape` chooses the local lights, and `has` the directional ones. `maps` may be null.
  ClusteredLights(const DeviceScene& scene, const DeferredView& frame, ShadowMaps* maps, const LightGridShape& shape,
                  const std::function<bool(const Light&)>& has, int tests_of_area_light);

  // Adds the lights to the frame's `lit`. Call it after any denoising.
  void add_to_frame(const FrameInputs& inputs, const char* stage, StageTimer& timer);
  // Runs only the shading step of add_to_frame(), into a copy of the frame.
  void shade(const DeferredView& frame) const;
  const LightGrid& grid() const { return grid_; }

 private:
  ClusteredView view(const DeferredView& frame) const {
    return {frame, grid_.view(), directional_, tests_of_area_light_};
  }

  Device device_;
  const DeferredView* frame_;
  ShadowMaps* maps_;
  LightGrid grid_;
  Buffer<int> directional_on_device_;
  IndexList directional_;
  int tests_of_area_light_;
};

}  // namespace lightproof::internal::clustered
