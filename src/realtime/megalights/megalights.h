// An independent model of Unreal's MegaLights: the buffers, and the order of the stages.
#pragma once

#include "device/accelerator.h"
#include "realtime/light_function_atlas.h"
#include "realtime/light_grid.h"
#include "realtime/megalights/frame.h"
#include "realtime/method.h"
#include "realtime/shadow_casters.h"

namespace lightproof::megalights {

class MegaLights final : public RealtimeMethod {
 public:
  MegaLights(const DeviceScene& scene, const Accelerator& opaque_pass, const Settings& settings, double ev100);

  void render_frame(const FrameInputs& inputs, StageTimer& timer) override;
  const LitTexel* lighting() const override { return lit_.data(); }
  MethodCosts costs() const override;

  // The buffers as the last frame left them.
  const FrameView& frame() const { return frame_; }

 private:
  void follow_scene(StageTimer& timer);
  void note_brightened_lights();
  void sample_lights(StageTimer& timer);
  void shade(StageTimer& timer);
  void filter(bool shown, StageTimer& timer);

  // Launches Kernel<class> for each class of tile that the frame has.
  template <template <int> class Kernel, int kClasses>
  void launch_by_class(int items_per_tile) const;

  const DeviceScene* scene_;
  ShadowCasters shadow_casters_;
  RealtimeTables tables_;
  LightFunctionAtlas atlas_;
  LightGrid grid_;
  Buffer<int> pooled_directional_, unsampled_, class_tiles_, class_sizes_;
  std::vector<int> tiles_in_class_;
  std::vector<float> last_luminances_;
  Buffer<uint8_t> brightened_;
  Buffer<Sample> samples_, resolved_;
  Buffer<float> sample_confidence_, lights_weighted_;
  Buffer<TileHistory> tile_results_, tile_history_;
  Buffer<DemodulatedTexel> shaded_, previous_, accumulated_;
  Buffer<HistoryState> previous_state_, state_;
  Buffer<LitTexel> lit_;
  Buffer<WorkCounters> counters_;
  int counted_frames_ = 0;
  FrameView frame_;
};

}  // namespace lightproof::megalights
