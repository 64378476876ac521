// A workspace holds a scene on a device, with what every job needs of it.
#pragma once

#include "api/messenger.h"
#include "core/image.h"
#include "device/accelerator.h"
#include "io/scene_hash.h"
#include "lightproof/scene.h"

namespace lightproof::internal {

// Returns the viewport for a scene that is shown at its own size and rendered at `size`. The crop is in the pixels that
// are shown. Throws InputError if it reaches outside them.
Viewport viewport_for(const Scene& scene, Int2 size, const std::optional<Rectangle>& crop);

class Workspace {
 public:
  struct Setup {
    uint64_t seed = 0;
    std::optional<double> at_s;
    // Without `at_s`, a scene that changes before this moment is posed then.
    double default_time_s = 0;
    Viewport viewport;
  };

  Workspace(const lightproof::Scene& scene, const Setup& setup, Messenger messenger);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  const Messenger& messenger() const { return messenger_; }
  uint64_t seed() const { return seed_; }
  double time_s() const { return time_s_; }
  const Device& device() const { return device_; }
  const Scene& scene() const { return *scene_; }
  const Viewport& viewport() const { return on_device_.viewport(); }
  const std::string& camera_name() const { return scene_->cameras[viewport().camera].name; }
  DeviceScene& on_device() { return on_device_; }
  const SceneHash& scene_hash() const { return hash_; }

  // Poses the scene at another moment.
  void set_time(double time_s);
  void set_viewport(Viewport viewport);

  // Warns of whatever in this scene is left out by direct lighting or, unless `is_direct`, by paths. For direct
  // lighting, it also names the lights that reach nothing.
  void explain_what_is_left_out(bool is_direct);
  // Returns the opaque pass's acceleration structure, which is built on first use.
  Accelerator& opaque_pass();
  // Returns the scene's own exposure, or else meters its direct light and says so.
  double ev100();
  // Returns roughly the luminance of the direct light, whatever the scene's own exposure.
  double typical_luminance() { return 0.18 * std::exp2(metered_ev100()); }

  // Gives each warning only once, and keeps it for a report.
  void warn(const std::string& message);
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Records in the header where an image came from.
  void stamp(Image& image, const std::string& mode, double time_s) const;

 private:
  double metered_ev100();

  Messenger messenger_;
  uint64_t seed_;
  Device device_;
  std::shared_ptr<const Scene> scene_;
  SceneHash hash_;
  double time_s_;
  DeviceScene on_device_;
  std::optional<Accelerator> opaque_pass_;
  std::optional<double> ev100_, metered_ev100_;
  std::vector<std::string> warnings_;
  bool has_sought_idle_lights_ = false;
};

}  // namespace lightproof::internal
