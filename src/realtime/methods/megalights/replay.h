// The replay renders a run's last frame again, with MegaLights' approximations switched on one at a time.
#pragma once

#include "realtime/methods/megalights/causes.h"
#include "realtime/methods/megalights/stages.h"
#include "transport/world_storage.h"

namespace lightproof::internal::megalights {

class Replay final : public FrameReplay {
 public:
  // `frame` is the method's own, and is read afresh at each call.
  Replay(const DeviceScene& scene, const Accelerator& opaque_pass, const FrameView& frame, const Stages& stages,
         Configuration configuration, double typical_luminance);

  // Tells a counted frame where to leave the luminance from the unsampled lights.
  void prepare(FrameView& frame, bool counted);

  void visit_steps(const std::vector<Cause>& causes, std::span<const double> by_light,
                   const AblationVisitor& visit) override;

 private:
  void visit_expected_steps(const std::vector<Cause>& causes, const AblationVisitor& visit);
  void visit_sampled_steps(const std::vector<Cause>& causes, const AblationVisitor& visit);
  // Returns a variant of the frame with `settings` and exact shadows. It uses buffers that the frame does not need.
  FrameView variant(const Configuration& settings);
  std::span<const float> luminance_of(const FrameView& frame, DemodulatedTexel* lighting, const float* extra);
  double pixel_count() const { return static_cast<double>(scene_->viewport().image_pixel_count()); }

  const DeviceScene* scene_;
  const Accelerator* opaque_pass_;
  const FrameView* frame_;
  const Stages* stages_;
  Configuration configuration_;
  WorldStorage world_;
  Tally variant_tally_, losses_;
  SampleBuffers samples_;
  Buffer<float> plane_, unsampled_, expected_planes_;
  std::vector<float> luminance_;
  std::vector<double> expected_losses_;  // This is empty until the first expectation is found.
};

}  // namespace lightproof::internal::megalights
