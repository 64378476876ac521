// The stages that methods share, and their buffers.
#pragma once

#include "realtime/deferred/view.h"
#include "realtime/light_function_atlas.h"
#include "realtime/method.h"
#include "realtime/shadow_casters.h"
#include "realtime/shadow_maps/shadow_maps.h"
#include "realtime/volume/volume.h"

namespace lightproof {

// What every method needs: tables, counts of work, and a place for the result. `frame` must outlive it.
class FrameStages {
 public:
  FrameStages(const MethodInputs& inputs, DeferredView& frame);

  void begin_frame(const FrameInputs& inputs);
  MethodCosts costs() const;

 private:
  DeferredView* frame_;
  RealtimeTables tables_;
  Buffer<LitTexel> lit_;
  Buffer<WorkCounters> counters_;
  int counted_frames_ = 0;
};

// What a method for direct light needs besides: a game's lights, shadows, fog and translucency.
class DirectStages {
 public:
  DirectStages(const MethodInputs& inputs, DeferredView& frame);

  void begin_frame(const FrameInputs& inputs, StageTimer& timer);
  // Once the opaque surfaces are lit, if the frame is shown.
  void end_frame(const FrameInputs& inputs, StageTimer& timer);
  MethodCosts costs() const;

  // Null if no light has one.
  ShadowMaps* shadow_maps() { return maps_ ? &*maps_ : nullptr; }
  // What the light grid's pool needs, if a grid of the method's own needs `wanted_per_cell`.
  double wanted_pool_per_cell(double wanted_per_cell) const;

 private:
  const DeviceScene* scene_;
  DeferredView* frame_;
  FrameStages basics_;
  ShadowCasters shadow_casters_;
  LightFunctionAtlas atlas_;
  Buffer<float> culled_nearness_;
  std::optional<ShadowMaps> maps_;
  std::optional<LightVolumes> volumes_;
};

// From the frame's `shaded` to its `lit`.
class Denoiser {
 public:
  Denoiser(const Device& device, DeferredView& frame);

  // Whether a frame that is not shown need be shaded.
  bool has_memory() const { return frame_->shared.temporal != 0 || frame_->shared.spatial != 0; }
  void filter(bool shown, StageTimer& timer);

 private:
  Device device_;
  DeferredView* frame_;
  Buffer<DemodulatedTexel> shaded_, previous_, accumulated_;
  Buffer<HistoryState> previous_state_, state_;
};

}  // namespace lightproof
