// This file runs the temporal and spatial filters, and owns their history.
#pragma once

#include "realtime/method.h"
#include "realtime/stages/view.h"

namespace lightproof::internal {

// The denoiser turns the frame's `shaded` into its `lit`.
class Denoiser {
 public:
  Denoiser(const Device& device, DeferredView& frame);

  // Returns whether the filters keep a history, in which case even frames that are not shown must be shaded.
  bool has_memory() const { return frame_->shared.temporal != 0 || frame_->shared.spatial != 0; }
  // Returns how far the filters look, in pixels.
  int reach_pixels() const;
  void filter(bool shown, StageTimer& timer);
  // Returns the last frame as it was before the filters, in tile order.
  Buffer<LitTexel> unfiltered() const;

 private:
  Device device_;
  DeferredView* frame_;
  Buffer<DemodulatedTexel> shaded_, previous_, accumulated_;
  Buffer<HistoryState> previous_state_, state_;
};

// Adds an unfiltered frame to the image, as the view "before_denoising".
DebugView add_unfiltered_view(const Buffer<LitTexel>& unfiltered, Image& image);

}  // namespace lightproof::internal
