#include "analysis/study.h"

#include <algorithm>

#include "analysis/ablation.h"
#include "analysis/frame_judge.h"
#include "core/error.h"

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

void add_advice(const Experiment& experiment, const Image& truth, const BroadRemedies& broad, int most, Study& study) {
  std::vector<Proposal> proposals = propose(study.before_advice.errors, study.ledger, study.lights, broad);
  proposals.resize(std::min<size_t>(proposals.size(), most));
  for (const Proposal& proposal : proposals) {
    const Progress progress = [&](std::string_view, double done) {
      experiment.progress("Trying advice",
                          (static_cast<double>(study.advice.size()) + done) / static_cast<double>(proposals.size()));
    };
    try {
      study.advice.push_back(try_out(proposal, experiment, truth, study.lights, study.before_advice, progress));
    } catch (const InputError& refusal) {
      // A remedy may lie past one of the method's limits, and that is no fault of the user's input.
      study.simulation.costs.warnings.push_back(std::string("one piece of advice could not be tried: ") +
                                                refusal.what());
    }
  }
  std::ranges::stable_sort(study.advice, std::greater(), &Advice::gain);
}

}  // namespace

void check_is_lit(const Image& truth, LightKind light) {
  if (mean_reflected_luminance(truth) > 0) return;
  throw InputError(light == LightKind::kDirect
                       ? "there is nothing to judge: no light of the scene's reaches what the camera sees. A method "
                         "for direct light answers only for \"lights\", and not for emissive surfaces or the sky"
                       : "there is nothing to judge: no bounced light reaches what the camera sees");
}

Study run_study(const Experiment& experiment, const Render& truth, const StudyPlan& plan) {
  check_is_lit(truth.image, experiment.light);
  const Device& device = experiment.scene->device();
  Study study;
  BroadRemedies broad;
  Trial first_runs(experiment, truth.image);
  {
    const std::unique_ptr<RealtimeMethod> method = experiment.make_method({});
    Comparator comparator(truth.image, plan.regions);
    const Signal& reference = comparator.reference();
    Ablation ablation(experiment, *method, reference, plan.typical_luminance);
    LedgerKeeper ledger(reference, truth.by_light);
    VisibleShare visible(device, truth.image, plan.ev100);
    FrameJudge frames(experiment, reference);
    std::vector<LightUse> uses;
    double mean_variance = 0;
    int runs = 0;
    const auto after_run = [&](const Image& run) {
      comparator.add_run(run);
      visible.add_frame(run);
      ledger.add_run(ablation);
      if (++runs <= kAdviceRuns && plan.most_advice > 0) first_runs.add_run(run);
    };
    const auto after_image = [&](int /*frame*/, const Simulation& simulation) {
      const std::vector<float> variance = capped_variance(reference, Signal(simulation.image));
      mean_variance = mean_of(variance);
      uses = ablation.light_uses(variance);
    };
    study.simulation = simulate(*experiment.scene, *experiment.opaque_pass, *method, experiment.schedule,
                                {.after_run = after_run,
                                 .after_image = after_image,
                                 .progress = experiment.progress,
                                 .during_first_run = std::bind_front(&FrameJudge::add, &frames),
                                 .tally = ablation.tally(),
                                 .after_frame = std::bind_front(&Ablation::follow, &ablation)});
    study.comparison = comparator.judge(device, study.simulation.image, plan.ev100);
    study.comparison.visible_share = visible.result();
    study.ledger = ledger.result(study.comparison.errors.energy_bias.value);
    study.over_time = frames.result();
    std::vector<double> true_shares = ledger.truth_by_light();
    for (double& share : true_shares) share /= reference.mean;
    study.lights =
        blame_lights(*experiment.scene, *experiment.opaque_pass, study.ledger, true_shares, uses, mean_variance);
    broad = method->broad_remedies();
  }
  if (plan.most_advice == 0) return study;
  study.before_advice = experiment.schedule.runs >= kAdviceRuns
                            ? first_runs.judge(study.simulation)
                            : run_trial(experiment, truth.image, {}, kAdviceRuns, experiment.progress);
  add_advice(experiment, truth.image, broad, plan.most_advice, study);
  return study;
}

}  // namespace lightproof::internal
