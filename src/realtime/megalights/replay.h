// Renders a run's last frame again, with MegaLights' approximations switched on one at a time.
#pragma once

#include "realtime/light_grid.h"
#include "realtime/megalights/causes.h"
#include "realtime/megalights/stages.h"
#include "reference/world_storage.h"

namespace lightproof::megalights {

class Replay final : public FrameReplay {
 public:
  // `frame` is the method's own, and is read afresh at each call.
  Replay(const DeviceScene& scene, const Accelerator& opaque_pass, const FrameView& frame, const Stages& stages,
         const LightGrid& grid, Configuration configuration, double typical_luminance);

  // Where a counted frame leaves what only it can know: each light's part, and the light from outside the pool.
  void prepare(FrameView& frame, bool counted);

  std::vector<Cause> causes() const override;
  void climb(const std::function<void(const Rung&)>& visit) override;
  std::vector<LightUse> audit_lights(std::span<const float> variance) override;

 private:
  using Visit = std::function<void(const Rung&)>;

  void climb_in_expectation(const std::vector<Cause>& causes, const Visit& visit);
  void climb_by_sampling(const std::vector<Cause>& causes, const Visit& visit);
  // The frame under `settings` and exact shadows, in buffers that the frame does not need.
  FrameView variant(const Configuration& settings);
  std::span<const float> luminance_of(const FrameView& frame, DemodulatedTexel* lighting, const float* extra);
  double pixel_count() const { return static_cast<double>(plane_.size()); }

  const DeviceScene* scene_;
  const Accelerator* opaque_pass_;
  const FrameView* frame_;
  const Stages* stages_;
  const LightGrid* grid_;
  Configuration configuration_;
  WorldStorage world_;
  Tally frame_tally_, variant_tally_, losses_;
  SampleBuffers samples_;
  Buffer<float> plane_, outside_pool_, expected_planes_;
  std::vector<float> luminance_;
  std::vector<double> expected_losses_;  // empty until the first expectation is found
};

}  // namespace lightproof::megalights
