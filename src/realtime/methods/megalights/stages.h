// This file launches the stages from light selection to shading, for a frame or for a replay of one.
#pragma once

#include "device/device.h"
#include "realtime/methods/megalights/frame.h"

namespace lightproof::internal::megalights {

// This class owns the buffers that the sampled pixels write.
class SampleBuffers {
 public:
  // Grows the buffers to fit the frame's settings, and points the frame at them.
  // Throws InputError if they are too large.
  void provide(const Device& device, FrameView& frame);

 private:
  Buffer<Sample> samples_;
  Buffer<float> shading_weights_, confidence_, lights_weighted_;
};

class Stages {
 public:
  Stages(Device device, FrameView& frame);

  void classify_tiles(const FrameView& frame);
  // Waits for the device to say how many tiles each class has.
  void count_classes() { tiles_in_class_ = class_sizes_.read(); }

  void select_lights(const FrameView& frame) const;
  void trace_samples(const FrameView& frame) const;
  void look_up_samples(const FrameView& frame) const;
  void resolve_samples(const FrameView& frame) const;
  void shade(const FrameView& frame) const;

 private:
  // Launches Kernel<class> for each class of tile that the frame has.
  template <template <int> class Kernel, int kClasses>
  void launch_by_class(const FrameView& frame, int items_per_tile) const;

  Device device_;
  Buffer<int> class_tiles_, class_sizes_;
  std::vector<int> tiles_in_class_;
};

}  // namespace lightproof::internal::megalights
