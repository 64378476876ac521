#include "analysis/study.h"

#include <algorithm>

#include "analysis/ablation.h"
#include "analysis/frame_judge.h"
#include "analysis/sampled_study.h"

namespace lightproof::internal {
namespace {

// Returns each pixel's variance in one run, relative to the reference. A single run cannot tell its noise from its
// bias, and gives the two together. The cap keeps a few wild pixels from deciding which lights are the noisiest.
std::vector<float> capped_variance(const Signal& truth, const Signal& test) {
  constexpr double kPlainlyNoisy = 0.25;
  const auto variance = [&](size_t i) {
    return (test.noise.empty() ? square(test.value[i] - truth.value[i]) : test.noise[i]) / truth.error_scale(i);
  };
  const double cap = max(quantiles_of(gather(LitPixels(truth).scatter(), variance)).p95, square(kPlainlyNoisy));
  return parallel_map(truth.value.size(), [&](size_t i) { return min(variance(i), cap); });
}

// Studies the scene's present viewport. The first `trial_runs` runs also go to `trial`.
Study study_viewport(const Experiment& experiment, const Render& truth, const StudyPlan& plan, Trial& trial,
                     int trial_runs) {
  const Device& device = experiment.scene->device();
  const std::unique_ptr<RealtimeMethod> method = experiment.make_method({});
  Comparator comparator(truth.image, plan.regions);
  const Signal& reference = comparator.reference();
  Ablation ablation(experiment, *method, &reference, plan.typical_luminance);
  LedgerKeeper ledger(reference, truth.by_light);
  VisibleShare visible(device, truth.image, experiment.ev100);
  FrameJudge frames(experiment, truth.image, reference);
  std::vector<LightUse> uses;
  double mean_variance = 0;
  const auto after_run = [&](const Image& run) {
    comparator.add_run(run);
    visible.add_frame(run);
    ledger.add_run(ablation);
    if (trial_runs-- > 0) trial.add_run(run);
  };
  const auto after_image = [&](int /*frame*/, const Simulation& simulation) {
    // A sample's lights come from its overview.
    if (experiment.overview_stride != 0) return;
    const std::vector<float> variance = capped_variance(reference, Signal(simulation.image));
    mean_variance = mean_of(variance);
    uses = ablation.light_uses(variance);
  };
  Study study;
  study.simulation = simulate(*experiment.scene, *experiment.opaque_pass, *method, experiment.schedule,
                              {.after_run = after_run,
                               .after_image = after_image,
                               .progress = experiment.progress,
                               .during_first_run = std::bind_front(&FrameJudge::add, &frames),
                               .tally = ablation.tally(),
                               .after_frame = std::bind_front(&Ablation::follow, &ablation)});
  study.comparison = comparator.judge(device, study.simulation.image, experiment.ev100);
  study.comparison.set_visible(visible);
  study.ledger = ledger.result(study.comparison.errors.energy_bias.value);
  study.over_time = frames.result();
  study.reel = frames.reel();
  std::vector<double> true_shares = ledger.truth_by_light();
  for (double& share : true_shares) share /= reference.mean;
  study.lights =
      blame_lights(*experiment.scene, *experiment.opaque_pass, study.ledger, true_shares, uses, mean_variance);
  study.broad_remedies = method->broad_remedies();
  return study;
}

}  // namespace

void Study::drop_images() {
  simulation.image = comparison.maps = {};
  for (LedgerEntry& entry : ledger.entries) entry.map = entry.block_map = std::vector<float>();
  if (overview) overview->drop_images();
}

void check_is_lit(const Image& truth, LightKind light) {
  if (mean_reflected_luminance(truth) > 0) return;
  throw NothingToJudge(
      light == LightKind::kDirect
          ? "there is nothing to judge: no light of the scene's reaches what the camera sees. A method "
            "for direct light answers only for \"lights\", and not for emissive surfaces or the sky"
          : "there is nothing to judge: no bounced light reaches what the camera sees");
}

Study run_study(const Experiment& experiment, Truths truths, const StudyPlan& plan) {
  const int trial_runs = plan.prepares_advice ? advice_runs(truths.sample != nullptr) : 0;
  Trial first_runs(experiment, truths.own->image);
  Study study = study_viewport(experiment, *truths.own, plan, first_runs, trial_runs);
  const bool has_trial = plan.prepares_advice && experiment.schedule.runs >= trial_runs;
  if (truths.sample != nullptr) {
    const Sample& sample = *truths.sample;
    const auto study_part = [&](Experiment part, const Viewport& viewport, const Render& truth, Trial& trial,
                                int runs) {
      const ViewportScope scope(experiment, viewport);
      part.progress = experiment.unseen_progress;
      return study_viewport(part, truth, plan, trial, min(trial_runs, runs));
    };
    Trial of_overview(experiment, sample.overview_truth.image);
    Trial of_highlights(experiment, sample.highlights_truth.image);
    study.overview = std::make_shared<Study>(
        study_part(experiment.for_overview(), sample.overview, sample.overview_truth, of_overview, 1));
    const Study highlights =
        study_part(experiment, sample.highlights, sample.highlights_truth, of_highlights, trial_runs);
    estimate_whole_frame(truths, highlights, study);
    if (has_trial) study.before_advice = first_runs.judge(study.simulation, sample, of_overview, of_highlights);
  } else if (has_trial) {
    study.before_advice = first_runs.judge(study.simulation);
  }
  if (plan.prepares_advice && !has_trial)
    study.before_advice = run_trial(experiment, truths, {}, trial_runs, experiment.progress);
  return study;
}

}  // namespace lightproof::internal
