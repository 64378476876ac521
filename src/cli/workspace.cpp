#include "cli/workspace.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/console.h"
#include "core/error.h"
#include "core/version.h"
#include "io/image_file.h"
#include "io/read_image.h"
#include "io/scene_file.h"
#include "io/sequence.h"
#include "reference/render.h"

namespace lightproof {
namespace {

Scene load_for_outputs(const SceneOptions& options, const std::vector<Path>& outputs, bool may_create_folders, Int2& shown) {
  for (const Path& output : outputs) check_writable(output, may_create_folders);
  Scene scene = load_scene(options.scene, options.size);
  shown = scene.size;
  if (options.resize) scene.size = options.resize(shown);
  if (scene.size != shown)
    tell(fmt::format("At this r.ScreenPercentage, {}x{} is rendered at {}x{}", shown.x, shown.y, scene.size.x,
                     scene.size.y));
  for (const Path& output : outputs) check_not_an_input(output, scene.files);
  return scene;
}

}  // namespace

void DeviceOptions::define(const Command& command) {
  command.choice("--device", device, {"auto", "cpu", "cuda"}, "Where to run; auto takes a GPU if there is one");
  command.number("--threads", threads, 0, 4096, "CPU threads; 0 uses every core");
}

Device DeviceOptions::open() const {
  const DeviceChoice forced = device == "cpu" ? DeviceChoice::kCpu : DeviceChoice::kCuda;
  Device opened(device == "auto" ? DeviceChoice::kAuto : forced, threads);
  tell("Device: ", opened.name());
  return opened;
}

void SceneOptions::define(const Command& command) {
  command.required("SCENE", scene, "A scene file (.json), or a model: .gltf, .glb, .fbx, .obj or .ply");
  command.pair("--size", size, "WxH", 1, kMaxImageSide, "Image size, in place of the scene's");
  command.number("--seed", seed, 0, 0x1p64, "The same seed gives the same image");
  command.number("--at", time_s, -1e9, 1e9,
                 "The moment of an animated scene to show, in seconds. Default: 0, or where --frames from 0 end");
  device.define(command);
}

Workspace::Workspace(const SceneOptions& options, const std::vector<Path>& outputs, bool may_create_folders,
                     double default_time_s)
    : options_(options),
      device_(options.device.open()),
      scene_(load_for_outputs(options, outputs, may_create_folders, shown_size_)),
      hash_(scene_),
      time_s_(options.time_s.value_or(scene_.changes_between(0, default_time_s) ? default_time_s : 0)),
      on_device_(device_, scene_, time_s_),
      ev100_(scene_.ev100) {
  for (const std::string& warning : scene_.warnings) warn(warning);
  if (!options.time_s && time_s_ != 0)
    tell(fmt::format("The scene is animated, and the last frame is at --at {}", time_s_));
}

void Workspace::set_time(double time_s) {
  if (std::exchange(time_s_, time_s) == time_s) return;
  on_device_.set_time(time_s);
  if (opaque_pass_) opaque_pass_->follow_pose();
}

void Workspace::explain_what_is_left_out(bool is_direct) {
  if (!is_direct) {
    if (scene_.fog.extinction_per_m > 0)
      warn("paths and indirect lighting leave out the fog; only direct lighting has it");
    return;
  }
  if (scene_.has_sky()) warn("direct lighting leaves out the sky: it lights nothing, and is not seen");
  if (scene_.has_emissive_meshes()) warn("in direct lighting, emissive meshes are seen but light nothing");
  const auto is_see_through = [&](const Instance& i) {
    return !scene_.is_translucent(i) && is_cut(scene_.materials[i.material], Cutout::kOpaquePassWithoutMasks);
  };
  if (std::ranges::any_of(scene_.instances, is_see_through)) {
    warn("direct lighting leaves out glass and blended surfaces where they are less than half opaque");
  }
}

Accelerator& Workspace::opaque_pass() {
  return opaque_pass_ ? *opaque_pass_ : opaque_pass_.emplace(opaque_pass_accelerator(on_device_));
}

double Workspace::metered_ev100() {
  if (!metered_ev100_) metered_ev100_ = meter_ev100(on_device_, opaque_pass());
  return *metered_ev100_;
}

double Workspace::ev100() {
  if (!ev100_) {
    ev100_ = metered_ev100();
    tell(fmt::format("Metered ev100: {:g}", *ev100_));
  }
  return *ev100_;
}

void Workspace::warn(const std::string& message) {
  if (std::ranges::count(warnings_, message) > 0) return;
  lightproof::warn(message);
  warnings_.push_back(message);
}

void Workspace::stamp(Image& image, const std::string& mode, double time_s) const {
  image.header.insert({{"format_version", std::to_string(kImageFormatVersion)},
                       {"version", program_version()},
                       {"scene_hash", hash_.at(time_s)},
                       {"mode", mode},
                       {"seed", std::to_string(options_.seed)},
                       {"at", fmt::to_string(time_s)},
                       {"device", device_.name()}});
  if (ev100_) image.header["ev100"] = fmt::to_string(*ev100_);
}

void check_not_an_input(const Path& output, const std::set<Path>& inputs) {
  std::error_code missing;
  if (std::ranges::any_of(inputs,
                          [&](const Path& input) { return std::filesystem::equivalent(output, input, missing); })) {
    throw InputError(output.string() + ": is one of the inputs, and will not be overwritten");
  }
}

std::vector<Path> outputs_within(const Path& folder, const std::vector<Path>& names, const std::set<Path>& inputs) {
  std::vector<Path> outputs;
  for (const Path& name : names) check_not_an_input(outputs.emplace_back(folder / name), inputs);
  return outputs;
}

void check_image_name(const Path& output) {
  if (extension_of(output) != ".exr" && extension_of(output) != ".png") {
    throw InputError(output.string() + ": the output's name must end in .exr or .png");
  }
}

void check_frames_are_own(const Path& output, const std::vector<Path>& frames, const char* mark) {
  if (!is_numbered(output) || extension_of(output) != ".exr") return;
  for (const Path& frame : frames) {
    if (std::filesystem::exists(frame) && !std::filesystem::is_empty(frame) && !read_header(frame).contains(mark))
      throw InputError(frame.string() + ": is not this command's own, so it will not be replaced. Move it, or choose another name");
  }
}

void warn_of_later_frames(const Path& output, int frames) {
  if (is_numbered(output) && std::filesystem::exists(numbered(output, frames)))
    warn(numbered(output, frames).string() + " and any later frames are left from another run");
}

void write_image(const Path& output, const Image& image, double ev100) {
  if (extension_of(output) == ".png") {
    Image shown = to_display(image.size(), image.beauty(), ev100);
    shown.header["ev100"] = fmt::to_string(ev100);
    write_file(output, encode_display_image(shown, "png"));
  } else {
    write_exr(output, image);
  }
}

}  // namespace lightproof
