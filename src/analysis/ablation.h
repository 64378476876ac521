// An ablation renders a method's last frame with its approximations switched on one at a time.
// A ledger is made from the steps.
#pragma once

#include "analysis/experiment.h"

namespace lightproof::internal {

// A method that can replay a frame gives the steps itself. For any other, a variant of the method runs alongside it for
// each cause, with the later causes made neutral.
class Ablation {
 public:
  // `method` is the experiment's, and must outlive the ablation. Without a `truth`, the lights' noise is not measured.
  Ablation(const Experiment& experiment, RealtimeMethod& method, const Signal* truth, double typical_luminance);

  // Returns the tally that the method's own kept frames must report to, or null if it has no lights to tell apart.
  LightTally* tally() { return tally_ ? &*tally_ : nullptr; }
  // Call this after each of the method's frames.
  void follow(const FrameInputs& frame);

  // Call these two functions after a run's last frame.
  std::vector<Cause> causes() const { return method_->causes(); }
  void visit_steps(const AblationVisitor& visit_image);

  // Call this after the last run. `variance` holds what is to be shared out among the lights, in rows.
  std::vector<LightUse> light_uses(std::span<const float> variance);

 private:
  struct Variant {
    int cause = 0;
    std::unique_ptr<RealtimeMethod> method;
    std::optional<LightTally> tally;
  };

  Device device_;
  Viewport viewport_;
  RealtimeMethod* method_;
  FrameReplay* replay_;
  std::optional<LightTally> tally_;
  std::vector<Variant> variants_;
  int own_cause_ = 0;
  GBufferView gbuffer_;
  Buffer<float> plane_;
};

}  // namespace lightproof::internal
