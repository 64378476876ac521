// The temporal and spatial filters, with their history.
#pragma once

#include "realtime/method.h"
#include "realtime/stages/view.h"

namespace lightproof::internal {

// From the frame's `shaded` to its `lit`.
class Denoiser {
 public:
  Denoiser(const Device& device, DeferredView& frame);

  // Whether a frame that is not shown need be shaded.
  bool has_memory() const { return frame_->shared.temporal != 0 || frame_->shared.spatial != 0; }
  void filter(bool shown, StageTimer& timer);
  // Gives the last frame as it was before the filters, in tile order.
  Buffer<LitTexel> unfiltered() const;

 private:
  Device device_;
  DeferredView* frame_;
  Buffer<DemodulatedTexel> shaded_, previous_, accumulated_;
  Buffer<HistoryState> previous_state_, state_;
};

// Adds such a frame to the image, as the view "before_denoising".
DebugView add_unfiltered_view(const Buffer<LitTexel>& unfiltered, Image& image);

}  // namespace lightproof::internal
