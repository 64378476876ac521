#include "analysis/ablation.h"

namespace lightproof::internal {

Ablation::Ablation(const Experiment& experiment, RealtimeMethod& method, const Signal* truth, double typical_luminance)
    : device_(experiment.scene->device()),
      viewport_(experiment.scene->viewport()),
      method_(&method),
      replay_(method.allow_replays(typical_luminance)) {
  const auto make_tally = [&]() -> std::optional<LightTally> {
    if (experiment.light != LightKind::kDirect) return {};
    return LightTally(*experiment.scene, typical_luminance);
  };
  tally_ = make_tally();
  if (tally_ && truth != nullptr && !method.can_audit_lights())
    tally_->measure_noise(relative_map(*truth, [](size_t) { return 1.0; }));
  if (replay_ != nullptr) return;

  plane_ = device_.allocate<float>(Tiling(viewport_.frame_size()).pixel_count());
  const std::vector<Cause> causes = method.causes();
  std::vector<int> steps;
  for (int i = 0; i < std::ssize(causes); ++i) {
    if (!causes[i].is_on) continue;
    // A filter is compared with the frame before it, and not with the truth.
    if (steps.empty() && causes[i].is_filter) steps.push_back(0);
    steps.push_back(i);
  }
  own_cause_ = steps.empty() ? 0 : steps.back();
  for (const int step : steps) {
    std::vector<std::string> neutral;
    // Causes that are off are made neutral too, since turning one cause off can bring another into play.
    for (const Cause& later : std::span(causes).subspan(step + 1))
      neutral.insert(neutral.end(), later.neutral.begin(), later.neutral.end());
    if (step != own_cause_) variants_.push_back({step, experiment.make_method(neutral), make_tally()});
  }
}

void Ablation::follow(const FrameInputs& frame) {
  gbuffer_ = frame.gbuffer;
  FrameInputs inputs = frame;
  inputs.shown = frame.counted;
  StageTimer untimed;
  for (Variant& variant : variants_) {
    inputs.tally = frame.counted && variant.tally ? variant.tally->begin_frame(gbuffer_) : LightTallyView{};
    variant.method->render_frame(inputs, untimed);
  }
}

void Ablation::visit_steps(const AblationVisitor& visit_image) {
  const auto visit = [&](const AblationStep& frame) {
    const std::vector<float> image = viewport_.is_whole() ? std::vector<float>() : viewport_.excerpt(frame.luminance);
    visit_image({frame.cause, image.empty() ? frame.luminance : image, frame.by_light});
  };
  const auto by_light = [](std::optional<LightTally>& tally) {
    return tally ? tally->end_frame() : std::vector<double>();
  };
  if (replay_ != nullptr) {
    replay_->visit_steps(causes(), by_light(tally_), visit);
    return;
  }
  const auto visit_frame = [&](int cause, const RealtimeMethod& method, std::optional<LightTally>& tally) {
    device_.launch(gbuffer_.image_tiles, WriteLuminance{gbuffer_, method.lighting(), plane_.data()});
    visit({cause, plane_.read(), by_light(tally)});
  };
  for (Variant& variant : variants_) visit_frame(variant.cause, *variant.method, variant.tally);
  visit_frame(own_cause_, *method_, tally_);
}

std::vector<LightUse> Ablation::light_uses(std::span<const float> variance) {
  if (!tally_) return {};
  return method_->can_audit_lights() ? method_->audit_lights(variance) : tally_->uses(mean_of(variance));
}

}  // namespace lightproof::internal
