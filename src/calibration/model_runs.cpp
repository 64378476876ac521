#include "calibration/model_runs.h"

#include "core/random.h"

namespace lightproof::internal::calibration {
namespace {

// Seeds are hashed, so that captures which Lightproof made with the user's own seed still share no noise with the fit.
Schedule schedule_for(const Experiment& experiment, int first_run, int runs) {
  Schedule schedule = experiment.schedule;
  schedule.seed = hash(stream_seed(schedule.seed, Stream::kPilot), first_run);
  schedule.runs = runs;
  return schedule;
}

}  // namespace

Simulation run_pilot(const Experiment& experiment) {
  constexpr int kPilotRuns = 4;
  return simulate(*experiment.scene, *experiment.opaque_pass, *experiment.make_method({}),
                  schedule_for(experiment, -1, kPilotRuns), {.progress = experiment.progress});
}

std::vector<Figures> ModelRuns::figures(const Values& values, int first_run, int count) {
  std::vector<Figures> runs;
  for (int run = first_run; run < first_run + count; ++run) {
    const std::pair key(values, run);
    if (!known_.contains(key)) known_.emplace(key, blocks_->measure(luminance(values, run)));
    runs.push_back(known_.at(key));
  }
  return runs;
}

std::vector<float> ModelRuns::luminance(const Values& values, int run) const {
  LP_ASSERT(values.size() == axes_.size());
  std::vector<std::string> assignments(values.size());
  for (size_t i = 0; i < values.size(); ++i) assignments[i] = assignment(axes_[i].info().name, values[i]);
  std::vector<float> result;
  simulate(*experiment_->scene, *experiment_->opaque_pass, *experiment_->make_method(assignments),
           schedule_for(*experiment_, run, 1),
           {.after_run = [&](const Image& image) { result = luminance_component().values(image); },
            .progress = experiment_->unseen_progress,
            .averages_runs = false});
  return result;
}

}  // namespace lightproof::internal::calibration
