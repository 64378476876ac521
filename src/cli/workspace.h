// What the commands that take a scene share: their common options, and the scene loaded onto a device.
#pragma once

#include "cli/command.h"
#include "core/image.h"
#include "device/accelerator.h"
#include "io/files.h"
#include "io/scene_hash.h"

namespace lightproof {

struct DeviceOptions {
  std::string device = "auto";
  int threads = 0;

  void define(const Command& command);
  // Says which device it opened.
  Device open() const;
};

struct SceneOptions {
  DeviceOptions device;
  std::string scene;
  std::optional<Int2> size;
  uint64_t seed = 0;
  std::optional<double> time_s;
  // Gives the size to render at, from the scene's own or --size.
  std::function<Int2(Int2)> resize;

  void define(const Command& command);
};

class Workspace {
 public:
  // Checks first that `outputs` can be written, and then that none is an input. Without --at, a scene that changes
  // before `default_time_s` is posed then.
  Workspace(const SceneOptions& options, const std::vector<Path>& outputs, bool may_create_folders = false,
            double default_time_s = 0);
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;

  const SceneOptions& options() const { return options_; }
  double time_s() const { return time_s_; }
  const Device& device() const { return device_; }
  const Scene& scene() const { return scene_; }
  // The size that the user gave, and counts pixels in. The scene's own is that at r.ScreenPercentage.
  Int2 shown_size() const { return shown_size_; }
  DeviceScene& on_device() { return on_device_; }

  // Poses the scene at another moment.
  void set_time(double time_s);

  // Of this scene, by direct lighting or by paths.
  void explain_what_is_left_out(bool is_direct);
  // Built on first use.
  Accelerator& opaque_pass();
  // The scene's own, or else metered from its direct light and reported.
  double ev100();
  // Roughly that of the direct light, whatever the scene's own exposure.
  double typical_luminance() { return 0.18 * std::exp2(metered_ev100()); }
  const SceneHash& scene_hash() const { return hash_; }

  // Tells the user once, and keeps it for a report.
  void warn(const std::string& message);
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Records in the header where an image came from.
  void stamp(Image& image, const std::string& mode, double time_s) const;

 private:
  double metered_ev100();

  SceneOptions options_;
  Device device_;
  Int2 shown_size_;
  Scene scene_;
  SceneHash hash_;
  double time_s_;
  DeviceScene on_device_;
  std::optional<Accelerator> opaque_pass_;
  std::optional<double> ev100_, metered_ev100_;
  std::vector<std::string> warnings_;
};

void check_not_an_input(const Path& output, const std::set<Path>& inputs);
// The paths of these files within a folder. Throws InputError if one of them is an input.
std::vector<Path> outputs_within(const Path& folder, const std::vector<Path>& names, const std::set<Path>& inputs);

// Throws InputError unless the name ends in .exr or .png.
void check_image_name(const Path& output);
// A numbered name stands for files that the user has not named. Throws InputError if one of them exists, and lacks
// `mark` in its header.
void check_frames_are_own(const Path& output, const std::vector<Path>& frames, const char* mark);
// An earlier and longer run leaves frames that the same numbered name would take for part of this one.
void warn_of_later_frames(const Path& output, int frames);
// A PNG is tone-mapped, and records its exposure.
void write_image(const Path& output, const Image& image, double ev100);

}  // namespace lightproof
