// This file takes a real-time method through independent runs.
#pragma once

#include "core/image.h"
#include "core/progress.h"
#include "realtime/method.h"

namespace lightproof::internal {

struct Schedule {
  int frames = 32;  // Each run has this many frames, which is enough for the default history to settle.
  int runs = 1;
  uint64_t seed = 0;
  double end_time_s = 0;  // The last frame falls at this time.
  double frames_per_second = 60;
  bool shows_every_frame = false;  // This is allowed only for a single run.

  double time_of(int frame) const;
  // Returns the time of the last frame, if the first is at time 0.
  double natural_end_s() const { return (frames - 1) / frames_per_second; }
};

struct Simulation {
  Image image;  // This is the last frame, averaged over the runs.
  std::vector<StageTime> stage_times;
  MethodCosts costs;
  double seconds = 0;

  // Returns a frame's time without the G-buffer pass, which a game has anyway.
  double frame_ms() const;
};

// An observer receives each run's last frame, with its diffuse and specular layers. Like every frame that a hook gets,
// it is without emission; only the finished image has that.
using RunObserver = std::function<void(const Image& frame)>;

// Each hook is called while the scene is posed for the frame, and the method's buffers hold that frame.
struct SimulationHooks {
  RunObserver after_run;
  // This hook receives each finished image: the last frame's once all runs are done, or every frame's if all are shown.
  std::function<void(int frame, Simulation& so_far)> after_image;
  Progress progress = ignore_progress;
  std::function<void(int frame, const Image& image)> during_first_run;
  bool averages_runs = true;    // If this is false, the simulation has no image.
  LightTally* tally = nullptr;  // This tally records the lights in each frame that is kept.
  std::function<void(const FrameInputs& frame)> after_frame;
};

// The scene must be posed at the schedule's end, and is left so.
Simulation simulate(DeviceScene& scene, Accelerator& opaque_pass, RealtimeMethod& method, const Schedule& schedule,
                    const SimulationHooks& hooks = {});

}  // namespace lightproof::internal
