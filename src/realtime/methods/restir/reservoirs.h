// This file owns the reservoirs, and runs the stages that both kinds of ReSTIR share.
#pragma once

#include "realtime/methods/restir/reuse.h"
#include "realtime/stages/denoiser.h"
#include "realtime/stages/direct/direct_stages.h"

namespace lightproof::internal::restir {

// MegaLights' filters are made for capped samples, and would clip the light that a reservoir's rare bright ones carry.
inline std::vector<std::string> filter_defaults() {
  return {"lightproof.Filter.KeepsRareSamples=1", "r.MegaLights.Spatial.NumSamples=8"};
}

template <class Domain>
class Reservoirs {
 public:
  // `frame` must outlive this object, and already have its size.
  Reservoirs(const Device& device, Domain& frame, const Reuse& reuse)
      : device_(device), frame_(&frame), denoiser_(device, frame) {
    frame.reuse = reuse;
    frame.current = device.allocate(current_, frame.gbuffer.tiling.padded_count());
    frame.history = device.allocate(history_, frame.gbuffer.tiling.padded_count());
  }

  Footprint footprint() const {
    const int reuse_pixels = frame_->reuse.neighbours > 0 ? 3 + static_cast<int>(frame_->reuse.radius_pixels) : 0;
    return {denoiser_.reach_pixels() + reuse_pixels, frame_->reuse.history_limit > 0 ? reuse_pixels : 0};
  }
  bool needs_frame(const FrameInputs& inputs) const {
    return inputs.shown || denoiser_.has_memory() || frame_->reuse.history_limit > 0;
  }

  // Turns the fresh samples in `current` into the frame's `lit`.
  void reuse_and_filter(const FrameInputs& inputs, StageTimer& timer) {
    if (frame_->has_history && frame_->reuse.history_limit > 0)
      timer.time_tiles("temporal reuse",
                       [&] { device_.launch(frame_->gbuffer.active, ReuseOverTime<Domain>{*frame_}); });
    timer.time_tiles("spatial reuse and shading",
                     [&] { device_.launch(frame_->gbuffer.active, ReuseNeighbours<Domain>{*frame_}); });
    if (inputs.shown || denoiser_.has_memory()) denoiser_.filter(inputs.shown, timer);
  }

  std::vector<DebugView> add_debug_views(Image& image) const {
    return {add_unfiltered_view(denoiser_.unfiltered(), image)};
  }

 private:
  Device device_;
  Domain* frame_;
  Denoiser denoiser_;
  Buffer<Reservoir<typename Domain::Sample>> current_, history_;
};

}  // namespace lightproof::internal::restir
