// An experiment is a scene and a real-time method, ready to be run with one change or another.
#pragma once

#include <memory>

#include "analysis/statistics.h"
#include "analysis/visible_share.h"
#include "realtime/simulate.h"

namespace lightproof::internal {

struct Experiment {
  DeviceScene* scene = nullptr;
  Accelerator* opaque_pass = nullptr;
  Schedule schedule;
  // Makes the method with the user's settings, and then the assignments, which have the form NAME=VALUE.
  std::function<std::unique_ptr<RealtimeMethod>(std::span<const std::string> assignments)> make_method;
  Progress progress = ignore_progress;
  LightKind light = LightKind::kDirect;
  double ev100 = 0;
  Progress unseen_progress = ignore_progress;  // Work within a task reports here, so that the caller can cancel it.

  // Renders a quick reference at the scene's present pose. The statistics allow for a reference's own error, so this
  // serves for all but the final figures.
  Image rough_truth(uint64_t seed, double least_error = 0) const;
};

// While one of these lasts, the experiment's scene is seen through another viewport.
class ViewportScope {
 public:
  ViewportScope(const Experiment& experiment, Viewport viewport);
  ViewportScope(const ViewportScope&) = delete;
  ViewportScope& operator=(const ViewportScope&) = delete;
  ~ViewportScope() { look_through(std::move(earlier_)); }

 private:
  void look_through(Viewport viewport) const;

  const Experiment* experiment_;
  Viewport earlier_;
};

// An outcome says how one configuration fares.
struct Outcome {
  ErrorStatistics errors;
  double flip = 0, visible_share = 0;  // Both figures are for one run.
  double rays = 0, lights_weighted = 0, frame_ms = 0;
  std::vector<std::string> warnings;
};

// This names a figure of an outcome as reports do. Less is better.
struct OutcomeFigure {
  std::string name;
  double (*of)(const Outcome&);
};
std::span<const OutcomeFigure> error_figures();
std::span<const OutcomeFigure> cost_figures();
// Returns null if the name is neither an error's nor a cost's.
const OutcomeFigure* find_figure(std::string_view name);

// A trial collects a few runs of one configuration.
class Trial {
 public:
  // `truth` must outlive the trial.
  Trial(const Experiment& experiment, const Image& truth)
      : device_(experiment.scene->device()), truth_(&truth), visible_(device_, truth, experiment.ev100) {}

  void add_run(const Image& run);
  Outcome judge(const Simulation& simulation) const;

 private:
  Device device_;
  const Image* truth_;
  Moments luminance_;
  VisibleShare visible_;
  Image first_run_;
};

// Every trial of an experiment uses the same random numbers, so that most of their noise drops out of a comparison.
Outcome run_trial(const Experiment& experiment, const Image& truth, std::span<const std::string> assignments, int runs,
                  const Progress& progress);

}  // namespace lightproof::internal
