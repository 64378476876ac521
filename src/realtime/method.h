// What a real-time method must do for simulate() to run it, and for a study to explain its errors.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "device/accelerator.h"
#include "device/stage_timer.h"
#include "realtime/gbuffer_view.h"
#include "realtime/settings.h"

namespace lightproof {

struct FrameInputs {
  GBufferView gbuffer;
  uint32_t run_seed = 0;
  int index = 0;              // 0 starts a run, with no history
  bool scene_changed = true;  // if not, work that depends only on the scene may be kept
  bool shown = true;          // if not, only what later frames depend on is needed
  bool counted = true;        // whether its work goes into costs()
};

struct MethodCosts {
  std::map<std::string, double> per_pixel;  // counts of work in a frame, for each pixel of the image
  std::map<std::string, double> per_frame;  // and those that are not by the pixel
  std::vector<std::string> warnings;

  double all_rays() const {
    return per_pixel.at("rays") + per_pixel.at("unsampled_light_rays") +
           (per_pixel.contains("volume_rays") ? per_pixel.at("volume_rays") : 0);
  }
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
struct Rung {
  int cause = 0;
  std::span<const float> luminance;  // in rows, without emission
  std::span<const double> by_light;  // each light's part in the mean of that; empty if that is not known
};

// How a method's sampling treats one light. Each is a mean over the image.
struct LightUse {
  double pixels = 0;              // that weigh it
  double samples = 0;             // the chance that a sample goes to it
  double blocked_samples = 0;     // and that its ray is then blocked
  double noise = 0;               // its part in the variance
  double typical_distance_m = 0;  // the geometric mean, over the pixels that weigh it
  double useful_reach_m = 0;      // to the farthest pixel that gets a noticeable part of its light from it
};

// Looks into the last frame of a run, while its G-buffer and pose still stand.
class FrameReplay {
 public:
  FrameReplay() = default;
  FrameReplay(const FrameReplay&) = delete;
  FrameReplay& operator=(const FrameReplay&) = delete;
  virtual ~FrameReplay() = default;

  virtual std::vector<Cause> causes() const = 0;

  // Gives the frame from the same random numbers, with one more approximation each time. It gives a rung for each
  // cause that is on, and for any other where the next needs it to compare with. The last is the frame.
  virtual void climb(const std::function<void(const Rung&)>& visit) = 0;

  // `variance` holds what is to be shared out among the lights, in rows. Empty if lights cannot be told apart.
  virtual std::vector<LightUse> audit_lights(std::span<const float> variance) = 0;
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

  // A way to the ledger that is quicker than running the method once for each cause, if it has one. Call it before the
  // first frame. `typical_luminance` sets the precision of sums over the image.
  virtual FrameReplay* allow_replays(double /*typical_luminance*/) { return nullptr; }
};

// All that a method is made from. The scene and its surfaces must outlive it.
struct MethodInputs {
  const DeviceScene& scene;
  const Accelerator& opaque_pass;
  Configuration settings;
  double ev100 = 0;
};

// What a method's folder tells realtime/methods.cpp.
struct MethodInfo {
  std::string name, title;
  LightKind answers_for = LightKind::kDirect;
  std::unique_ptr<RealtimeMethod> (*make)(const MethodInputs&) = nullptr;
  std::vector<SettingTable> tables;     // that it reads
  std::vector<std::string> defaults;    // where it departs from those tables', in the engine's presets
  std::vector<std::string> usual_axes;  // the settings that trade the most error against cost, as NAME=A,B,C
};

template <class Method>
std::unique_ptr<RealtimeMethod> make_method(const MethodInputs& inputs) {
  return std::make_unique<Method>(inputs);
}

}  // namespace lightproof
