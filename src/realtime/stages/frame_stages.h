// This file holds the buffers and counters that every method has.
#pragma once

#include "realtime/method.h"
#include "realtime/stages/view.h"

namespace lightproof::internal {

// This class owns a method's tables, its counts of work, and its result. `frame` must outlive it.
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
  double counted_pixels_ = 0;
};

}  // namespace lightproof::internal
