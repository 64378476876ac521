// This is an independent model of Unreal's MegaLights. The class owns the buffers, and orders the stages.
#pragma once

#include "realtime/methods/megalights/replay.h"
#include "realtime/stages/clustered/clustered_lights.h"
#include "realtime/stages/denoiser.h"
#include "realtime/stages/direct/direct_stages.h"

namespace lightproof::internal::megalights {

class MegaLights final : public RealtimeMethod {
 public:
  explicit MegaLights(const MethodInputs& inputs);

  void render_frame(const FrameInputs& inputs, StageTimer& timer) override;
  std::optional<Footprint> footprint() const override;
  const LitTexel* lighting() const override { return frame_.lit; }
  MethodCosts costs() const override;
  std::vector<Cause> causes() const override;
  BroadRemedies broad_remedies() const override;
  std::vector<DebugView> add_debug_views(Image& image) const override;
  std::optional<LightSelection> explain_selection(Int2 pixel) const override;
  bool can_audit_lights() const override { return true; }
  std::vector<LightUse> audit_lights(std::span<const float> variance) const override;
  FrameReplay* allow_replays(double typical_luminance) override;

  // Returns the buffers as the last frame left them.
  const FrameView& frame() const { return frame_; }

 private:
  void follow_scene(StageTimer& timer);
  void note_brightened_lights();
  void sample_lights(StageTimer& timer);
  double wanted_capacity_per_cell() const { return direct_.wanted_capacity_per_cell(grid_.wanted_entries_per_cell()); }

  const DeviceScene* scene_;
  const Accelerator* opaque_pass_;
  Configuration configuration_;
  FrameView frame_;
  DirectStages direct_;
  Denoiser denoiser_;
  Stages stages_;
  LightGrid grid_;
  std::optional<clustered::ClusteredLights> unsampled_;
  Buffer<int> sampled_directional_;
  std::vector<float> last_luminances_;
  Buffer<uint8_t> brightened_;
  SampleBuffers samples_;
  Buffer<TileHistory> tile_results_, tile_history_;
  std::optional<Replay> replay_;
};

}  // namespace lightproof::internal::megalights
