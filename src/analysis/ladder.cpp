#include "analysis/ladder.h"

namespace lightproof {

Ladder::Ladder(const Experiment& experiment, RealtimeMethod& method)
    : device_(experiment.scene->device()),
      method_(&method),
      plane_(device_.allocate<float>(Tiling(experiment.scene->scene().size).pixel_count())) {
  const std::vector<Cause> causes = method.causes();
  std::vector<int> rungs;
  for (int i = 0; i < std::ssize(causes); ++i) {
    if (!causes[i].is_on) continue;
    // A filter is compared with the frame before it, and not with the truth.
    if (rungs.empty() && causes[i].is_filter) rungs.push_back(0);
    rungs.push_back(i);
  }
  own_cause_ = rungs.empty() ? 0 : rungs.back();
  for (const int rung : rungs) {
    std::vector<std::string> neutral;
    // Those that are off too, since turning one cause off can bring another into play.
    for (const Cause& later : std::span(causes).subspan(rung + 1))
      neutral.insert(neutral.end(), later.neutral.begin(), later.neutral.end());
    if (rung != own_cause_) twins_.push_back({rung, experiment.make_method(neutral)});
  }
}

void Ladder::render_frame(const FrameInputs& frame, StageTimer& timer) {
  method_->render_frame(frame, timer);
  gbuffer_ = frame.gbuffer;
  FrameInputs for_twins = frame;
  for_twins.shown = frame.counted;
  StageTimer untimed;
  for (const Twin& twin : twins_) twin.method->render_frame(for_twins, untimed);
}

void Ladder::climb(const std::function<void(const Rung&)>& visit) {
  const auto visit_rung = [&](int cause, const RealtimeMethod& method) {
    device_.launch(gbuffer_.tiling.padded_count(), WriteLuminance{gbuffer_, method.lighting(), plane_.data()});
    visit({cause, plane_.read()});
  };
  for (const Twin& twin : twins_) visit_rung(twin.cause, *twin.method);
  visit_rung(own_cause_, *method_);
}

}  // namespace lightproof
