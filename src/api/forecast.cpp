#include "api/forecast.h"

#include <fmt/format.h>

#include "analysis/sample_design.h"

namespace lightproof::internal {
namespace {

constexpr double kLongS = 90;

// These times are for a whole frame of the shot.
struct FrameTimes {
  double frame_s = 0, gbuffer_s = 0;
  std::optional<Footprint> footprint;
};

// Returns the shot's viewport, with as few pixels as still keep the device busy.
Viewport small_viewport(const Experiment& experiment, size_t most_pixels) {
  const Viewport& own = experiment.scene->viewport();
  int stride = 1;
  while (!experiment.scene->device().is_cuda() && own.coarser(stride).image_pixel_count() > most_pixels) stride *= 2;
  return own.coarser(stride);
}

FrameTimes time_frames(const Experiment& experiment) {
  const auto pixels = static_cast<double>(experiment.scene->viewport().image_pixel_count());
  const ViewportScope small(experiment, small_viewport(experiment, 150'000));
  const double scale = pixels / static_cast<double>(experiment.scene->viewport().image_pixel_count());
  Schedule schedule = experiment.schedule;
  schedule.runs = 1;
  schedule.frames = 4;
  const std::unique_ptr<RealtimeMethod> method = experiment.make_method({});
  // The first frame also builds the grid, and only the last is shown, so the two between are the usual ones.
  std::vector<double> ends_s;
  const Stopwatch clock;
  const auto note_time = [&](const FrameInputs&) {
    experiment.scene->device().backend().wait();
    ends_s.push_back(clock.seconds());
  };
  const Simulation simulation =
      simulate(*experiment.scene, *experiment.opaque_pass, *method, schedule,
               {.progress = experiment.unseen_progress, .averages_runs = false, .after_frame = note_time});
  const double usual_s = min(ends_s[1] - ends_s[0], ends_s[2] - ends_s[1]);
  const double shown_s = ends_s[3] - ends_s[2];
  return {scale * (usual_s + shown_s / experiment.schedule.frames),
          scale * simulation.stage_times.front().milliseconds / 1000, method->footprint()};
}

// The time goes with the inverse square of the error.
double time_truth(const Experiment& experiment, double target_error) {
  const auto pixels = static_cast<double>(experiment.scene->viewport().image_pixel_count());
  if (experiment.scene->device().is_cuda()) return 0;
  const ViewportScope small(experiment, small_viewport(experiment, 4'000));
  const Render truth = experiment.rough_truth(0);
  return truth.seconds * pixels / static_cast<double>(truth.image.pixel_count()) *
         max(square(truth.relative_error.value_or(0) / target_error) / 4, 1.0) / 2;
}

std::string about(double seconds) {
  if (seconds < kLongS) return "about a minute";
  return seconds < 6000 ? fmt::format("about {:.0f} minutes", seconds / 60)
                        : fmt::format("about {:.1f} hours", seconds / 3600);
}

}  // namespace

void forecast(std::span<Shot> shots, const RealtimePlan& plan, const Workload& whole, const Workload& sampled,
              double target_error) {
  // Nothing this small has been seen to take long.
  constexpr double kFewPixelFrames = 2e7;
  constexpr double kAimS = 50;
  const Workspace& workspace = shots.front().workspace();
  const auto jobs = static_cast<double>(shots.size() * plan.chosen.size());
  const double frames = plan.schedule.frames;
  if (jobs * whole.all_runs() * frames * static_cast<double>(workspace.viewport().image_pixel_count()) <
      kFewPixelFrames)
    return;
  // A program's own method must see only the frames that it was asked for.
  if (!plan.method().info->is_built_in) return;

  const RealtimeJob job = shots.front().job(plan.method());
  const Experiment& experiment = job.experiment();
  const FrameTimes times = time_frames(experiment);
  const bool is_animated =
      workspace.scene().changes_between(experiment.schedule.time_of(0), experiment.schedule.end_time_s);
  const double truth_s = time_truth(experiment, target_error);
  const double whole_s = jobs * (whole.all_runs() * frames * times.frame_s +
                                 truth_s * (is_animated && whole.study_runs > 0 ? 1 + frames / 4 : 1));
  if (whole_s < kLongS) return;
  const std::string long_job = fmt::format("This will take {}", about(whole_s));
  const double least_area = times.footprint ? least_sampled_area(workspace.viewport().size, *times.footprint) : 1;
  if (workspace.viewport().is_crop() || least_area >= 1) {
    workspace.messenger().tell(long_job);
    return;
  }

  // A sample glances at every pixel of the truth, and needs the whole G-buffer: once for each trial, or in every frame
  // if the scene moves.
  constexpr double kGlanceInGBuffers = 20;
  const double fixed_s =
      jobs * times.gbuffer_s *
      (kGlanceInGBuffers + (is_animated ? 1.5 * sampled.all_runs() * frames : 5 * (sampled.trials + 1)));
  const double share = max((kAimS - fixed_s) / whole_s, least_area / sampled_area(1, whole, sampled));
  workspace.messenger().suggest(
      fmt::format("{}. A sample would estimate the same figures in {}", long_job, about(fixed_s + share * whole_s)),
      "sample", fmt::format("{:.2g}", share));
}

}  // namespace lightproof::internal
