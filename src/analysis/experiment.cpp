#include "analysis/experiment.h"

namespace lightproof::internal {

Experiment Experiment::for_overview() const {
  // The default history is full by then.
  constexpr int kEnoughFrames = 12;
  Experiment overview = *this;
  overview.overview_stride = 0;
  if (!scene->scene().changes_between(schedule.time_of(0), schedule.end_time_s))
    overview.schedule.frames = min(schedule.frames, kEnoughFrames);
  return overview;
}

Render Experiment::rough_truth(uint64_t seed, double least_error, std::optional<double> typical_luminance) const {
  const bool is_direct = light == LightKind::kDirect;
  const RenderSettings settings{.budget = {.target_error = max(is_direct ? 0.02 : 0.1, least_error)},
                                .seed = seed,
                                .filter = PixelFilter::kCenter,
                                .typical_luminance = typical_luminance,
                                .indirect_only = !is_direct};
  return is_direct ? render_direct(*scene, *opaque_pass, settings, unseen_progress)
                   : render_paths(*scene, settings, unseen_progress);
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
