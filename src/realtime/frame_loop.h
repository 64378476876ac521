// The frame loop drives a method: it poses the scene, fills the G-buffer, and brings the result to the host.
#pragma once

#include "realtime/gbuffer.h"
#include "realtime/method.h"

namespace lightproof::internal {

inline constexpr const char* kGBufferStage = "G-buffer";

class FrameLoop {
 public:
  // The first three arguments must outlive the loop. Unless `is_animated`, the scene keeps its present pose.
  FrameLoop(DeviceScene& scene, Accelerator& opaque_pass, RealtimeMethod& method, uint64_t seed, bool is_animated);

  struct Step {
    int run = 0, frame = 0;  // Frame 0 starts a run.
    double time_s = 0;
    bool shown = true, counted = true;  // These flags mean the same as in FrameInputs.
    LightTally* tally = nullptr;
    std::optional<TileList> active;  // By default every tile is active.
  };
  // Renders one frame, and returns the inputs that the method was given.
  FrameInputs render(const Step& step);

  // Returns the image of the last shown frame, without emission. The lobes' layers are updated only if they are asked
  // for.
  const Image& read(bool with_lobes);
  // Adds emission and the surfaces' layers, which are the same in every run, to a mean of `runs` frames.
  void finish(Image& mean, int runs) const;

  std::vector<StageTime> stage_times() { return timer_.medians(); }

 private:
  void read_layer(CopyChannel::Part part, const char* name, Image& image) const;
  void read_channel(CopyChannel::Part part, int axis, std::span<float> channel) const;

  DeviceScene* scene_;
  Accelerator* opaque_pass_;
  RealtimeMethod* method_;
  uint64_t seed_;
  bool is_animated_;
  bool is_filled_ = false;
  StageTimer timer_;
  GBuffer gbuffer_;
  Image frame_;
  Buffer<float> plane_;
};

}  // namespace lightproof::internal
