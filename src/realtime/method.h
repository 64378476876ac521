// This file says what a real-time method must do for simulate() to run it, and for a study to explain its errors.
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
  int index = 0;              // Frame 0 starts a run, and has no history.
  bool scene_changed = true;  // If this is false, work that depends only on the scene may be kept.
  bool shown = true;          // If this is false, only the work that later frames depend on is needed.
  bool counted = true;        // If this is true, the frame's work goes into costs().
  LightTallyView tally;       // A method for direct lighting reports each light to this tally.
};

// A remedy is a change of settings that is worth trying.
struct Remedy {
  std::string title;
  std::vector<std::string> assignments;  // Each has the form NAME=VALUE. The list is empty if there is no remedy.
};

// These remedies belong to no single cause.
struct BroadRemedies {
  Remedy for_noise;
  Remedy for_darkness;  // This helps when several causes lose light, and lifting one would leave the next to lose it.
};

// A cause is one of a method's approximations.
struct Cause {
  std::string name;
  std::string title;  // The title is worded to follow "from".
  std::string about;
  bool is_on = false;  // If this is false, the cause changes nothing in this scene at these settings.
  bool is_filter = false;
  Remedy remedy;
  std::vector<std::string> neutral;  // These assignments turn the cause off.
};

// Returns a cause that is on unless its settings are neutral, or it does not apply to the scene.
inline Cause cause_under(const Configuration& settings, const std::string& name, std::string title, std::string about,
                         bool applies = true, Remedy remedy = {}) {
  const std::vector<std::string> neutral = settings.to_neutralise(name);
  return {name, std::move(title), std::move(about), applies && !neutral.empty(), false, std::move(remedy), neutral};
}

// A step of the ablation is the frame with the approximations up to some cause, and none after it.
struct AblationStep {
  int cause = 0;
  std::span<const float> luminance;  // The luminance is in rows, without emission. A replay gives the whole frame.
  // This is each light's part in the mean luminance. It is empty if that is not known.
  std::span<const double> by_light;
};
using AblationVisitor = std::function<void(const AblationStep&)>;

// A replay renders the last frame of a run again under other settings, while its G-buffer and pose still stand.
class FrameReplay {
 public:
  FrameReplay() = default;
  FrameReplay(const FrameReplay&) = delete;
  FrameReplay& operator=(const FrameReplay&) = delete;
  virtual ~FrameReplay() = default;

  // Visits the steps of the ablation. Each uses the same random numbers, and one more approximation than the one
  // before. There is a step for each cause that is on, and for any other that the next must be compared with. The last
  // step is the frame itself, whose tally is `by_light`.
  virtual void visit_steps(const std::vector<Cause>& causes, std::span<const double> by_light,
                           const AblationVisitor& visit) = 0;
};

// A debug view is a picture of one of a method's inner quantities.
struct DebugView {
  enum class Kind : uint8_t { kAmount, kSignedAmount, kLight };

  // A view of light is a layer of this name, and any other view is that layer's channel Y.
  std::string layer() const { return "debug_" + name; }

  std::string name;
  Kind kind = Kind::kAmount;
  std::optional<float> highest;  // The colour scale ends here. If this is empty, the values decide.
};

// This records how a method chose among the lights at one pixel.
struct LightSelection {
  struct Entry {
    Reach reach = Reach::kReaches;
    float weight = 0, probability = 0;
    float unshadowed = 0;  // This is the luminance under the method's own light model.
    std::string fate;      // This says in words what became of a light that reaches the pixel.
  };

  // The pixel took its samples from here. This is empty if no sampled pixel is near enough.
  std::optional<Int2> sampled_at;
  std::vector<Entry> lights;
};

// A footprint says how far away, in pixels, a method's work can affect a pixel of a still scene.
struct Footprint {
  int in_own_frame = 0;
  int for_each_earlier_frame = 0;  // History carries the work this much farther with each frame.
  // If this is true, distant pixels compete for some resource, and only the whole frame gives a pixel's very bits.
  bool is_approximate = false;
};

// The kind of light that a method gives decides which reference it is compared with.
enum class LightKind : uint8_t { kDirect, kIndirect };

class RealtimeMethod {
 public:
  RealtimeMethod() = default;
  RealtimeMethod(const RealtimeMethod&) = delete;
  RealtimeMethod& operator=(const RealtimeMethod&) = delete;
  virtual ~RealtimeMethod() = default;

  virtual LightKind answers_for() const { return LightKind::kDirect; }
  virtual void render_frame(const FrameInputs& frame, StageTimer& timer) = 0;
  // A method without a footprint gets whole frames. Any other lights only the G-buffer's active tiles.
  virtual std::optional<Footprint> footprint() const { return {}; }
  // Returns the last shown frame, in device memory.
  virtual const LitTexel* lighting() const = 0;
  // Returns the costs, averaged over the counted frames so far.
  virtual MethodCosts costs() const = 0;

  // Returns the causes in the pipeline's order. A cause that only a frame can rule out is on until then.
  virtual std::vector<Cause> causes() const = 0;
  virtual BroadRemedies broad_remedies() const = 0;

  // The remaining functions are optional. All but the last inspect the last shown frame, and need its G-buffer.

  // Adds the views' channels to the image.
  virtual std::vector<DebugView> add_debug_views(Image& /*image*/) const { return {}; }
  // If a method gives no explanation, the `probe` command shows what the light tally knows.
  virtual std::optional<LightSelection> explain_selection(Int2 /*pixel*/) const { return {}; }
  // A method that knows its probabilities can share out `variance`, which is in rows, more exactly than a tally can.
  virtual bool can_audit_lights() const { return false; }
  virtual std::vector<LightUse> audit_lights(std::span<const float> /*variance*/) const { return {}; }

  // A replay reaches the ledger sooner than one run for each cause would. Ask for it before the first frame.
  // `typical_luminance` sets the precision of sums over the image.
  virtual FrameReplay* allow_replays(double /*typical_luminance*/) { return nullptr; }
};

// A method is made from these inputs. The scene and its opaque pass must outlive the method.
struct MethodInputs {
  const DeviceScene& scene;
  const Accelerator& opaque_pass;
  Configuration settings;
  double ev100 = 0;
};

// A method describes itself to the registry with this.
struct MethodInfo {
  std::string name, title;
  LightKind answers_for = LightKind::kDirect;
  std::function<std::unique_ptr<RealtimeMethod>(const MethodInputs&)> make;
  std::vector<SettingTable> tables;   // The method reads the settings in these tables.
  std::vector<std::string> defaults;  // These assignments override the tables' defaults in the engine's presets.
  // These settings trade the most error against cost. Each has the form NAME=A,B,C.
  std::vector<std::string> usual_axes;
  bool is_built_in = true;
  bool models_an_engine =
      false;  // If this is true, a study says how its findings rest on the settings that are guesses.
};

template <class Method>
std::unique_ptr<RealtimeMethod> make_method(const MethodInputs& inputs) {
  return std::make_unique<Method>(inputs);
}

}  // namespace lightproof::internal
