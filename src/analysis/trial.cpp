#include "analysis/trial.h"

#include "analysis/flip.h"
#include "analysis/sample_estimator.h"

namespace lightproof::internal {
namespace {

// These are the runs of a change under the scene's present viewport.
struct ChangedRuns {
  ChangedRuns(const Experiment& experiment, const Render& truth, const Change& change, int runs,
              const Progress& progress)
      : edited_truth(change.edits.empty()
                         ? Image()
                         : experiment.rough_truth(experiment.schedule.seed, truth.relative_error.value_or(0)).image),
        trial(experiment, change.edits.empty() ? truth.image : edited_truth) {
    if (!change.edits.empty())
      truth_change = mean_reflected_luminance(edited_truth) / mean_reflected_luminance(truth.image) - 1;
    if (is_unlit()) return;
    Schedule schedule = experiment.schedule;
    schedule.runs = runs;
    const std::unique_ptr<RealtimeMethod> method = experiment.make_method(change.assignments);
    simulation =
        simulate(*experiment.scene, *experiment.opaque_pass, *method, schedule,
                 {.after_run = std::bind_front(&Trial::add_run, &trial), .progress = progress, .averages_runs = false});
    causes = method->causes();
  }

  bool is_unlit() const { return truth_change && *truth_change <= -1; }

  Image edited_truth;
  Trial trial;
  std::optional<double> truth_change;
  Simulation simulation;
  std::vector<Cause> causes;
};

}  // namespace

Image shrunk_for_a_page(const Image& image) {
  constexpr int kMostPixels = 960;
  const int side = divide_up(max(image.size().x, image.size().y), kMostPixels);
  Image result(size_in_blocks(image.size(), side));
  for (const char* name : {"R", "G", "B"})
    result.set_channel(name, block_means(image.channel(name), image.size(), side));
  return result;
}

void Trial::add_run(const Image& run) {
  luminance_.add(luminance_component().values(run));
  visible_.add_frame(run);
  if (first_run_.pixel_count() == 0) first_run_ = with_emission(run, *truth_);
}

std::vector<float> Trial::flip() const {
  return flip_map(device_, truth_->size(), truth_->beauty(), first_run_.beauty(), DynamicRange::kHigh);
}

Outcome Trial::judge(const Simulation& simulation, const Trial* overview) const {
  const Signal truth(*truth_);
  const Signal test = luminance_.signal(truth.size);
  const std::vector<float> flips = flip();
  Outcome outcome{
      measure_all_errors(truth, test),  mean_of(flips),        visible_.result(),        simulation.costs.all_rays(),
      simulation.costs.lights_weighted, simulation.frame_ms(), simulation.costs.warnings};
  outcome.picture = shrunk_for_a_page((overview != nullptr ? overview : this)->first_run_);
  if (overview == nullptr) return outcome;
  const SampleEstimator whole(viewport_, overview->viewport_.stride);
  const Signal coarse_truth(*overview->truth_);
  outcome.errors.energy_bias = whole.energy_bias({test.value, overview->luminance_.signal(coarse_truth.size).value},
                                                 {truth.value, coarse_truth.value});
  outcome.flip = whole.perceived_mean({flips, overview->flip()}).value;
  outcome.visible_share = whole.perceived_mean({visible_.map(), overview->visible_.map()}).value;
  return outcome;
}

Outcome run_trial(const Experiment& experiment, Truths truths, const Change& change, int runs,
                  const Progress& progress) {
  const EditScope edited(experiment, change.edits);
  std::optional<ChangedRuns> overview;
  if (truths.overview != nullptr) {
    const ViewportScope coarse(experiment, experiment.scene->viewport().coarser(experiment.overview_stride));
    overview.emplace(experiment.for_overview(), *truths.overview, change, 1, experiment.unseen_progress);
  }
  const ChangedRuns own(experiment, *truths.own, change, runs, progress);
  if (own.is_unlit() || (overview && overview->is_unlit())) return {.truth_change = -1};
  Outcome outcome = own.trial.judge(own.simulation, overview ? &overview->trial : nullptr);
  outcome.truth_change = overview ? overview->truth_change : own.truth_change;
  for (const Cause& cause : own.causes) {
    if (cause.is_on) outcome.remedies[cause.name] = cause.remedy.assignments;
  }
  return outcome;
}

}  // namespace lightproof::internal
