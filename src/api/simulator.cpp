#include "api/realtime_job.h"
#include "core/run_average.h"
#include "realtime/frame_loop.h"

namespace lightproof {

struct Simulator::State {
  static internal::RealtimePlan make_plan(const Scene& scene, const RealtimeOptions& options, const Context& context) {
    internal::RealtimePlan plan(scene, options, 1, internal::Messenger(context));
    if (options.crop)
      throw InputError("a simulator cannot crop, since it does not know which frame will be its last", "crop");
    plan.schedule.shows_every_frame = true;
    return plan;
  }

  State(const Scene& scene, const RealtimeOptions& options, const Context& context)
      : plan(make_plan(scene, options, context)),
        workspace(scene, plan.setup, internal::Messenger(context)),
        job(workspace, plan, plan.method()),
        method(job.experiment().make_method({})),
        loop(workspace.on_device(), workspace.opaque_pass(), *method, options.seed,
             workspace.scene().changes_between(job.experiment().schedule.time_of(0), HUGE_VAL)) {}

  internal::RealtimePlan plan;
  internal::Workspace workspace;
  internal::RealtimeJob job;
  std::unique_ptr<internal::RealtimeMethod> method;
  internal::FrameLoop loop;
  int run = 0, frame = 0;
};

Simulator::Simulator(const Scene& scene, const RealtimeOptions& options, const Context& context)
    : state_(std::make_unique<State>(scene, options, context)) {}
Simulator::Simulator(Simulator&& other) noexcept = default;
Simulator& Simulator::operator=(Simulator&& other) noexcept = default;
Simulator::~Simulator() = default;

Image Simulator::next_frame(bool with_debug_views) {
  State& state = *state_;
  state.workspace.messenger().heed_cancelling();
  state.loop.render(
      {.run = state.run, .frame = state.frame, .time_s = state.job.experiment().schedule.time_of(state.frame)});
  const internal::Image& frame = state.loop.read(true);
  internal::RunAverage one_run;
  one_run.add(frame);
  internal::Image image = one_run.finish(frame);
  state.loop.finish(image, 1);
  state.job.stamp(state.frame++, image);
  if (with_debug_views) state.method->add_debug_views(image);
  return Image(std::move(image));
}

void Simulator::restart() {
  if (std::exchange(state_->frame, 0) > 0) ++state_->run;
}

Costs Simulator::costs() const {
  if (state_->run == 0 && state_->frame == 0) throw InputError("there are no costs before the first frame");
  return internal::to_costs({.stage_times = state_->loop.stage_times(), .costs = state_->method->costs()});
}

}  // namespace lightproof
