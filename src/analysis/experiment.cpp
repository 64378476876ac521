#include "analysis/experiment.h"

namespace lightproof::internal {

Experiment Experiment::with(std::vector<std::string> assignments) const {
  Experiment changed = *this;
  changed.make_method = [make = make_method, last = std::move(assignments)](std::span<const std::string> first) {
    std::vector<std::string> all(first.begin(), first.end());
    all.insert(all.end(), last.begin(), last.end());
    return make(all);
  };
  return changed;
}

Experiment Experiment::for_overview() const {
  // The guiding has settled by then.
  constexpr int kEnoughFrames = 6;
  constexpr int kEnoughRuns = 3;
  // A coarse pixel is too far from its neighbours to borrow their lights as the game's pixels do.
  Experiment overview = with({"r.MegaLights.DownsampleMode=0"});
  overview.overview_stride = 0;
  overview.schedule.runs = min(schedule.runs, kEnoughRuns);
  if (!scene->scene().changes_between(schedule.time_of(0), schedule.end_time_s))
    overview.schedule.frames = min(schedule.frames, kEnoughFrames);
  return overview;
}

Render Experiment::render_truth(RenderSettings settings) const {
  settings.filter = PixelFilter::kCenter;
  settings.indirect_only = light != LightKind::kDirect;
  return settings.indirect_only ? render_paths(*scene, settings, unseen_progress)
                                : render_direct(*scene, *opaque_pass, settings, unseen_progress);
}

Render Experiment::rough_truth(uint64_t seed, double least_error, std::optional<double> typical_luminance) const {
  const double error = max(light == LightKind::kDirect ? 0.02 : 0.1, least_error);
  return render_truth({.budget = {.target_error = error}, .seed = seed, .typical_luminance = typical_luminance});
}

ViewportScope::ViewportScope(const Experiment& experiment, Viewport viewport)
    : experiment_(&experiment), earlier_(experiment.scene->viewport()) {
  look_through(std::move(viewport));
}

void ViewportScope::look_through(Viewport viewport) const {
  experiment_->scene->set_viewport(std::move(viewport));
  experiment_->opaque_pass->follow_pose();
}

EditScope::EditScope(const Experiment& experiment, std::vector<LightEdit> edits) : experiment_(&experiment) {
  edit_lights(std::move(edits));
}

void EditScope::edit_lights(std::vector<LightEdit> edits) const {
  experiment_->scene->edit_lights([edits = std::move(edits)](std::vector<Light>& posed) {
    for (const LightEdit& edit : edits) edit.apply_to(posed[edit.light]);
  });
  experiment_->opaque_pass->follow_pose();
}

}  // namespace lightproof::internal
