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

  // The trial points into this object.
  ChangedRuns(const ChangedRuns&) = delete;
  ChangedRuns& operator=(const ChangedRuns&) = delete;

  bool is_unlit() const { return truth_change && *truth_change <= -1; }

  Image edited_truth;
  Trial trial;
  std::optional<double> truth_change;
  Simulation simulation;
  std::vector<Cause> causes;
};

}  // namespace

Image shrunk_for_a_page(const Image& image, int most_pixels) {
  const int side = divide_up(max(image.size().x, image.size().y), most_pixels);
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

Outcome Trial::judge(const Simulation& simulation) const {
  return {.errors = measure_all_errors(Signal(*truth_), test()),
          .flip = mean_of(flip()),
          .visible_share = visible_.result(),
          .rays = simulation.costs.all_rays(),
          .lights_weighted = simulation.costs.lights_weighted,
          .frame_ms = simulation.frame_ms(),
          .warnings = simulation.costs.warnings,
          .picture = shrunk_for_a_page(first_run_)};
}

Outcome Trial::judge(const Simulation& simulation, const Sample& sample, const Trial& overview,
                     const Trial& highlights) const {
  Outcome outcome = judge(simulation);
  const SampleEstimator whole(sample);
  const Signal in_highlights(*highlights.truth_);
  outcome.errors.energy_bias =
      whole.energy_bias({test().value, overview.test().value, highlights.test().value},
                        {Signal(*truth_).value, Signal(*overview.truth_).value, in_highlights.value},
                        measure_errors(in_highlights, highlights.test()).energy_bias);
  outcome.flip = whole.perceived_mean({flip(), overview.flip()}).value;
  outcome.visible_share = whole.perceived_mean({visible_.map(), overview.visible_.map()}).value;
  outcome.picture = shrunk_for_a_page(overview.first_run_);
  return outcome;
}

Outcome run_trial(const Experiment& experiment, Truths truths, const Change& change, int runs,
                  const Progress& progress) {
  const EditScope edited(experiment, change.edits);
  const ChangedRuns own(experiment, *truths.own, change, runs, progress);
  const auto finish = [&](Outcome outcome, const ChangedRuns& whole_picture) {
    outcome.truth_change = whole_picture.truth_change;
    for (const Cause& cause : own.causes) {
      if (cause.is_on) outcome.remedies[cause.name] = cause.remedy.assignments;
    }
    return outcome;
  };
  if (own.is_unlit()) return {.truth_change = -1};
  if (truths.sample == nullptr) return finish(own.trial.judge(own.simulation), own);

  const Sample& sample = *truths.sample;
  const auto run_part = [&](const Experiment& part, const Viewport& viewport, const Render& truth, int part_runs) {
    const ViewportScope scope(part, viewport);
    return ChangedRuns(part, truth, change, part_runs, experiment.unseen_progress);
  };
  const ChangedRuns overview = run_part(experiment.for_overview(), sample.overview, sample.overview_truth, 1);
  const ChangedRuns highlights = run_part(experiment, sample.highlights, sample.highlights_truth, 2);
  if (overview.is_unlit() || highlights.is_unlit()) return {.truth_change = -1};
  return finish(own.trial.judge(own.simulation, sample, overview.trial, highlights.trial), overview);
}

}  // namespace lightproof::internal
