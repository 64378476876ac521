// Independent runs of a real-time method.
#pragma once

#include "core/image.h"
#include "core/progress.h"
#include "realtime/method.h"

namespace lightproof::internal {

struct Schedule {
  int frames = 32;  // in each run; enough for the default history to settle
  int runs = 1;
  uint64_t seed = 0;
  double end_time_s = 0;  // of the last frame
  double frames_per_second = 60;
  bool shows_every_frame = false;  // for a single run

  double time_of(int frame) const;
  // When the last frame falls, if the first is at time 0.
  double natural_end_s() const { return (frames - 1) / frames_per_second; }
};

struct Simulation {
  Image image;  // the last frame, averaged over the runs
  std::vector<StageTime> stage_times;
  MethodCosts costs;
  double seconds = 0;

  // Without the G-buffer, which a game has anyway.
  double frame_ms() const;
};

// Hears of each run's last frame, with its diffuse and specular layers. Like every frame that a hook gets, it is
// without emission; only the finished image has that.
using RunObserver = std::function<void(const Image& frame)>;

// Each is called while the scene is posed for the frame, and the method's buffers hold it.
struct SimulationHooks {
  RunObserver after_run;
  // Hears of each finished image: the last frame's once all runs are done or, if they are shown, every frame's.
  std::function<void(int frame, Simulation& so_far)> after_image;
  Progress progress = ignore_progress;
  std::function<void(int frame, const Image& image)> during_first_run;
  bool averages_runs = true;    // if not, there is no image
  LightTally* tally = nullptr;  // hears of the lights in each frame that is kept
  std::function<void(const FrameInputs& frame)> after_frame;
};

// The scene must be posed at the schedule's end, and is left so.
Simulation simulate(DeviceScene& scene, Accelerator& opaque_pass, RealtimeMethod& method, const Schedule& schedule,
                    const SimulationHooks& hooks = {});

}  // namespace lightproof::internal
