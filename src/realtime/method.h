// What a real-time method must do for simulate() to run it, and for a study to explain its errors.
#pragma once

#include <functional>
#include <string>

#include "core/image.h"
#include "device/accelerator.h"
#include "device/stage_timer.h"
#include "realtime/costs.h"
#include "realtime/light_tally.h"
#include "realtime/settings.h"
#include "shading/light_reach.h"

namespace lightproof::internal {

struct FrameInputs {
  GBufferView gbuffer;
  uint32_t run_seed = 0;
  int index = 0;              // 0 starts a run, with no history
  bool scene_changed = true;  // if not, work that depends only on the scene may be kept
  bool shown = true;          // if not, only what later frames depend on is needed
  bool counted = true;        // whether its work goes into costs()
  LightTallyView tally;       // a direct method reports each light to this
};

// A change of settings that is worth trying.
struct Remedy {
  std::string title;
  std::vector<std::string> assignments;  // each NAME=VALUE; none if there is no remedy
};

// Those that answer to no one cause.
struct BroadRemedies {
  Remedy for_noise;
  Remedy for_darkness;  // for when several causes lose light, and lifting one would leave the next to lose it
};

// One of a method's approximations.
struct Cause {
  std::string name;
  std::string title;  // as it reads after "from"
  std::string about;
  bool is_on = false;  // if not, it changes nothing in this scene at these settings
  bool is_filter = false;
  Remedy remedy;
  std::vector<std::string> neutral;  // the assignments that turn it off
};

// One that is on unless its settings are neutral, or it does not apply to the scene.
inline Cause cause_under(const Configuration& settings, const std::string& name, std::string title, std::string about,
                         bool applies = true, Remedy remedy = {}) {
  const std::vector<std::string> neutral = settings.to_neutralise(name);
  return {name, std::move(title), std::move(about), applies && !neutral.empty(), false, std::move(remedy), neutral};
}

// A frame as it would be with the approximations up to some cause, and none after it.
struct AblationStep {
  int cause = 0;
  std::span<const float> luminance;  // in rows, without emission
  std::span<const double> by_light;  // each light's part in the mean of that; empty if that is not known
};
using AblationVisitor = std::function<void(const AblationStep&)>;

// Renders the last frame of a run again under other settings, while its G-buffer and pose still stand.
class FrameReplay {
 public:
  FrameReplay() = default;
  FrameReplay(const FrameReplay&) = delete;
  FrameReplay& operator=(const FrameReplay&) = delete;
  virtual ~FrameReplay() = default;

  // Gives the frame from the same random numbers, with one more approximation each time. There is a step for each
  // cause that is on, and for any other that the next must be compared with. The last step is the frame itself, whose
  // tally is `by_light`.
  virtual void visit_steps(const std::vector<Cause>& causes, std::span<const double> by_light,
                           const AblationVisitor& visit) = 0;
};

// A picture of one of a method's inner quantities.
struct DebugView {
  enum class Kind : uint8_t { kAmount, kSignedAmount, kLight };

  // A view of light is a layer of this name, and any other view is that layer's channel Y.
  std::string layer() const { return "debug_" + name; }

  std::string name;
  Kind kind = Kind::kAmount;
  std::optional<float> highest;  // where the colour scale ends, if the values do not decide that
};

// How a method chose among the lights at one pixel.
struct LightSelection {
  struct Entry {
    Reach reach = Reach::kReaches;
    float weight = 0, probability = 0;
    float unshadowed = 0;  // the luminance by the method's own light model
    std::string fate;      // in words, for a light that reaches the pixel
  };

  std::optional<Int2> sampled_at;  // the pixel whose choice it took; none if there is none near enough
  std::vector<Entry> lights;
};

// The light that a method gives, and so the truth that it is held to.
enum class LightKind : uint8_t { kDirect, kIndirect };

class RealtimeMethod {
 public:
  RealtimeMethod() = default;
  RealtimeMethod(const RealtimeMethod&) = delete;
  RealtimeMethod& operator=(const RealtimeMethod&) = delete;
  virtual ~RealtimeMethod() = default;

  virtual LightKind answers_for() const { return LightKind::kDirect; }
  virtual void render_frame(const FrameInputs& frame, StageTimer& timer) = 0;
  // The last shown frame, on the device.
  virtual const LitTexel* lighting() const = 0;
  // Averaged over the counted frames so far.
  virtual MethodCosts costs() const = 0;

  // In the pipeline's order. One that only a frame can rule out is on until then.
  virtual std::vector<Cause> causes() const = 0;
  virtual BroadRemedies broad_remedies() const = 0;

  // The rest are optional. All but the last look into the last shown frame, while its G-buffer still stands.

  // Adds the views' channels to the image.
  virtual std::vector<DebugView> add_debug_views(Image& /*image*/) const { return {}; }
  // Without this, `probe` shows what the light tally knows.
  virtual std::optional<LightSelection> explain_selection(Int2 /*pixel*/) const { return {}; }
  // A method that knows its probabilities can share out `variance`, which is in rows, more exactly than a tally can.
  virtual bool can_audit_lights() const { return false; }
  virtual std::vector<LightUse> audit_lights(std::span<const float> /*variance*/) const { return {}; }

  // A replay reaches the ledger sooner than one run for each cause would. Ask for it before the first frame.
  // `typical_luminance` sets the precision of sums over the image.
  virtual FrameReplay* allow_replays(double /*typical_luminance*/) { return nullptr; }
};

// All that a method is made from. The scene and its surfaces must outlive it.
struct MethodInputs {
  const DeviceScene& scene;
  const Accelerator& opaque_pass;
  Configuration settings;
  double ev100 = 0;
};

// What a method's folder tells realtime/registry.cpp.
struct MethodInfo {
  std::string name, title;
  LightKind answers_for = LightKind::kDirect;
  std::function<std::unique_ptr<RealtimeMethod>(const MethodInputs&)> make;
  std::vector<SettingTable> tables;     // that it reads
  std::vector<std::string> defaults;    // where it departs from those tables', in the engine's presets
  std::vector<std::string> usual_axes;  // the settings that trade the most error against cost, as NAME=A,B,C
  bool is_built_in = true;
};

template <class Method>
std::unique_ptr<RealtimeMethod> make_method(const MethodInputs& inputs) {
  return std::make_unique<Method>(inputs);
}

}  // namespace lightproof::internal
