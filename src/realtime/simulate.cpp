#include "realtime/simulate.h"

#include "core/run_average.h"
#include "realtime/active_tiles.h"
#include "realtime/frame_loop.h"

namespace lightproof::internal {

// Counting in frames puts frame 1, at 60 frames a second, at exactly 1/60 s, which a single render can then match.
double Schedule::time_of(int frame) const {
  if (frame == frames - 1) return end_time_s;
  const double last = end_time_s * frames_per_second;
  return ((abs(last - std::round(last)) < 1e-6 ? std::round(last) : last) - (frames - 1 - frame)) / frames_per_second;
}

double Simulation::frame_ms() const {
  double total = 0;
  for (const StageTime& time : stage_times) total += time.stage == kGBufferStage ? 0 : time.milliseconds;
  return total;
}

Simulation simulate(DeviceScene& scene, Accelerator& opaque_pass, RealtimeMethod& method, const Schedule& schedule,
                    const SimulationHooks& hooks) {
  const Stopwatch clock;
  LP_ASSERT(schedule.frames > 0 && schedule.runs > 0 && (schedule.runs == 1 || !schedule.shows_every_frame));
  ActiveTiles active(scene, opaque_pass, method.footprint(), schedule);
  FrameLoop loop(scene, opaque_pass, method, schedule.seed,
                 scene.scene().changes_between(schedule.time_of(0), schedule.end_time_s));
  RunAverage average;
  Simulation result;

  const auto keep = [&](int run, int frame, const Image& image) {
    if (hooks.averages_runs) average.add(image);
    if (hooks.after_run) hooks.after_run(image);
    if (run < schedule.runs - 1) return;
    if (hooks.averages_runs) {
      result.image = average.finish(image);
      loop.finish(result.image, schedule.runs);
    }
    if (hooks.after_image) hooks.after_image(frame, result);
  };
  for (int run = 0; run < schedule.runs; ++run) {
    const bool watched = run == 0 && hooks.during_first_run;
    for (int frame = 0; frame < schedule.frames; ++frame) {
      hooks.progress("Real-time runs", (run + static_cast<double>(frame) / schedule.frames) / schedule.runs);
      const bool kept = schedule.shows_every_frame || frame == schedule.frames - 1;
      const FrameInputs inputs = loop.render({.run = run,
                                              .frame = frame,
                                              .time_s = schedule.time_of(frame),
                                              .shown = kept || watched,
                                              .counted = kept,
                                              .tally = kept ? hooks.tally : nullptr,
                                              .active = active.in_frame(frame)});
      if (hooks.after_frame) hooks.after_frame(inputs);
      if (!kept && !watched) continue;
      const Image& image = loop.read(kept && hooks.averages_runs);
      if (watched) hooks.during_first_run(frame, image);
      if (kept) keep(run, frame, image);
    }
  }
  result.stage_times = loop.stage_times();
  result.costs = method.costs();
  result.seconds = clock.seconds();
  return result;
}

}  // namespace lightproof::internal
