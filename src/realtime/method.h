// What a real-time method must do for simulate() to run it.
#pragma once

#include <map>
#include <string>

#include "device/stage_timer.h"
#include "realtime/gbuffer_view.h"

namespace lightproof {

struct FrameInputs {
  GBufferView gbuffer;
  uint32_t run_seed = 0;
  int index = 0;              // 0 starts a run, with no history
  bool scene_changed = true;  // if not, work that depends only on the scene may be kept
  bool shown = true;          // if not, only what later frames depend on is needed
};

struct MethodCosts {
  std::map<std::string, double> per_pixel;  // counts of work in a frame, for each pixel of the image
  std::vector<std::string> warnings;
};

class RealtimeMethod {
 public:
  RealtimeMethod() = default;
  RealtimeMethod(const RealtimeMethod&) = delete;
  RealtimeMethod& operator=(const RealtimeMethod&) = delete;
  virtual ~RealtimeMethod() = default;

  virtual void render_frame(const FrameInputs& frame, StageTimer& timer) = 0;
  // The last shown frame, on the device.
  virtual const LitTexel* lighting() const = 0;
  // Averaged over the shown frames so far.
  virtual MethodCosts costs() const = 0;
};

}  // namespace lightproof
