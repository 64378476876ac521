// Independent runs of a real-time method.
#pragma once

#include "core/image.h"
#include "core/progress.h"
#include "device/accelerator.h"
#include "realtime/method.h"

namespace lightproof {

struct Schedule {
  int frames = 32;  // in each run; enough for the default history to settle
  int runs = 1;
  uint64_t seed = 0;
  double end_time_s = 0;  // of the last frame
  double frames_per_second = 60;
  bool shows_every_frame = false;  // for a single run

  double time_of(int frame) const { return end_time_s - (frames - 1 - frame) / frames_per_second; }
};

struct Simulation {
  Image image;                    // the last frame, averaged over the runs
  std::vector<double> run_means;  // the mean luminance of each run's last frame
  std::vector<StageTime> stage_times;
  MethodCosts costs;
  double seconds = 0;
};

// Hears of each run's last frame.
using RunObserver = std::function<void(const Image& frame)>;

struct SimulationHooks {
  RunObserver after_run;
  // Hears of each finished image: the last frame's once all runs are done or, if they are shown, every frame's.
  std::function<void(int frame, Simulation& so_far)> after_image;
  Progress progress = ignore_progress;
};

// The scene must be posed at the schedule's end, and is left so.
Simulation simulate(DeviceScene& scene, Accelerator& opaque_pass, RealtimeMethod& method, const Schedule& schedule,
                    const SimulationHooks& hooks = {});

}  // namespace lightproof
