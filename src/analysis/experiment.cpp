#include "analysis/experiment.h"

#include <algorithm>

#include "analysis/flip.h"
#include "reference/render.h"

namespace lightproof::internal {
namespace {

TypicalErrors typical_of(const Outcome& outcome) { return outcome.errors.typical.value_or(TypicalErrors()); }
Quantiles bias_of(const Outcome& outcome) { return typical_of(outcome).bias.value_or(Quantiles()); }
Quantiles noise_of(const Outcome& outcome) { return typical_of(outcome).noise.value_or(Quantiles()); }

}  // namespace

std::span<const OutcomeFigure> error_figures() {
  static const std::vector<OutcomeFigure> figures{
      {"flip", [](const Outcome& o) { return o.flip; }},
      {"visible_share", [](const Outcome& o) { return o.visible_share; }},
      {"abs_energy_bias", [](const Outcome& o) { return abs(o.errors.energy_bias.value); }},
      {"typical_bias", [](const Outcome& o) { return bias_of(o).median; }},
      {"typical_bias_p95", [](const Outcome& o) { return bias_of(o).p95; }},
      {"typical_noise", [](const Outcome& o) { return noise_of(o).median; }},
      {"typical_noise_p95", [](const Outcome& o) { return noise_of(o).p95; }},
      {"rel_error", [](const Outcome& o) { return o.errors.relative_error; }},
      {"rel_bias", [](const Outcome& o) { return o.errors.relative_bias.value_or(RmsError()).value; }},
      {"rel_noise", [](const Outcome& o) { return o.errors.relative_noise.value_or(RmsError()).value; }}};
  return figures;
}

std::span<const OutcomeFigure> cost_figures() {
  static const std::vector<OutcomeFigure> figures{
      {"rays", [](const Outcome& o) { return o.rays; }},
      {"lights_weighted", [](const Outcome& o) { return o.lights_weighted; }},
      {"ms", [](const Outcome& o) { return o.frame_ms; }}};
  return figures;
}

const OutcomeFigure* find_figure(std::string_view name) {
  for (const std::span<const OutcomeFigure> figures : {error_figures(), cost_figures()}) {
    if (const auto found = std::ranges::find(figures, name, &OutcomeFigure::name); found != figures.end())
      return &*found;
  }
  return nullptr;
}

Image Experiment::rough_truth(uint64_t seed, double least_error) const {
  const bool is_direct = light == LightKind::kDirect;
  const RenderSettings settings{.budget = {.target_error = max(is_direct ? 0.02 : 0.1, least_error)},
                                .seed = seed,
                                .filter = PixelFilter::kCenter,
                                .indirect_only = !is_direct};
  return (is_direct ? render_direct(*scene, *opaque_pass, settings, unseen_progress)
                    : render_paths(*scene, settings, unseen_progress))
      .image;
}

ViewportScope::ViewportScope(const Experiment& experiment, Viewport viewport)
    : experiment_(&experiment), earlier_(experiment.scene->viewport()) {
  look_through(std::move(viewport));
}

void ViewportScope::look_through(Viewport viewport) const {
  experiment_->scene->set_viewport(std::move(viewport));
  experiment_->opaque_pass->follow_pose();
}

void Trial::add_run(const Image& run) {
  luminance_.add(luminance_component().values(run));
  visible_.add_frame(run);
  if (first_run_.pixel_count() == 0) first_run_ = with_emission(run, *truth_);
}

Outcome Trial::judge(const Simulation& simulation) const {
  const Image& truth = *truth_;
  return {measure_all_errors(Signal(truth), luminance_.signal(truth.size())),
          mean_of(flip_map(device_, truth.size(), truth.beauty(), first_run_.beauty(), DynamicRange::kHigh)),
          visible_.result(),
          simulation.costs.all_rays(),
          simulation.costs.lights_weighted,
          simulation.frame_ms(),
          simulation.costs.warnings};
}

Outcome run_trial(const Experiment& experiment, const Image& truth, std::span<const std::string> assignments, int runs,
                  const Progress& progress) {
  Schedule schedule = experiment.schedule;
  schedule.runs = runs;
  Trial trial(experiment, truth);
  const Simulation simulation = simulate(
      *experiment.scene, *experiment.opaque_pass, *experiment.make_method(assignments), schedule,
      {.after_run = [&](const Image& run) { trial.add_run(run); }, .progress = progress, .averages_runs = false});
  return trial.judge(simulation);
}

}  // namespace lightproof::internal
