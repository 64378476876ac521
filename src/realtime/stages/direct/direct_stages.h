// Every method for direct lighting shares these stages: shadow casters, shadow maps, fog and translucency.
#pragma once

#include "realtime/method.h"
#include "realtime/stages/frame_stages.h"
#include "realtime/stages/light_function_atlas.h"
#include "realtime/stages/shadow_casters.h"
#include "realtime/stages/shadow_maps/shadow_maps.h"
#include "realtime/stages/volume/volume.h"

namespace lightproof::internal {

// This class adds a game's lights, shadows, fog and translucency to FrameStages.
class DirectStages {
 public:
  DirectStages(const MethodInputs& inputs, DeferredView& frame);

  void begin_frame(const FrameInputs& inputs, StageTimer& timer);
  // Adds the fog and translucent layers. If the frame is shown, its opaque surfaces must already be lit.
  void end_frame(const FrameInputs& inputs, StageTimer& timer);
  MethodCosts costs() const;
  // Returns the footprint of a method's own stages and these together.
  Footprint widen(Footprint own) const;

  // Returns null if no light has a shadow map.
  ShadowMaps* shadow_maps() { return maps_ ? &*maps_ : nullptr; }
  // Returns the capacity that the light grids need, given that the method's own grid needs `wanted_per_cell`.
  double wanted_capacity_per_cell(double wanted_per_cell) const;

 private:
  const DeviceScene* scene_;
  DeferredView* frame_;
  FrameStages basics_;
  ShadowCasters shadow_casters_;
  LightFunctionAtlas atlas_;
  Buffer<float> culled_reversed_z_;
  std::optional<ShadowMaps> maps_;
  std::optional<LightVolumes> volumes_;
};

// Returns the inputs for a method that shades the very point that it traces, and whose shadows are all rays.
MethodInputs with_exact_lights(MethodInputs inputs);

}  // namespace lightproof::internal
