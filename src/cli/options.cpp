#include "options.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <sstream>
#include <utility>

#include "console.h"
#include "stop_signals.h"

namespace lightproof::cli {
namespace {

std::pair<std::string, std::string> split_name(const std::string& text, const std::string& unnamed) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos || std::filesystem::exists(text)) return {unnamed, text};
  return {text.substr(0, equals), text.substr(equals + 1)};
}

// `form` says what the text should have been.
Rectangle parse_rectangle(const std::string& text, const char* form) {
  std::string spaced = text;
  std::ranges::replace_if(spaced, [](char c) { return c == ',' || c == 'x'; }, ' ');
  Rectangle rectangle;
  std::istringstream numbers(spaced);
  if (!(numbers >> rectangle.corner.x >> rectangle.corner.y >> rectangle.size.width >> rectangle.size.height) ||
      !(numbers >> std::ws).eof())
    throw InputError(fmt::format("{} in pixels, not \"{}\"", form, text));
  return rectangle;
}

ImageRegion parse_region(const std::string& text) {
  const auto [name, value] = split_name(text, text);
  const Rectangle rectangle = parse_rectangle(value, "--region must be NAME=X,Y,W,H");
  return {name, rectangle.corner, rectangle.size};
}

}  // namespace

void DeviceArguments::define(const Command& command) {
  command.choice("--device", device, {"auto", "cpu", "cuda"}, "Where to run; auto takes a GPU if there is one");
  command.number("--threads", threads, "CPU threads; 0 uses every core");
  command_line = command.command_line();
}

Context DeviceArguments::context() const {
  Context context = console_context();
  if (device != "auto") context.device = device == "cpu" ? DeviceChoice::kCpu : DeviceChoice::kCuda;
  context.threads = threads;
  context.should_cancel = [] {
    static bool has_told = false;
    const bool stops = StopSignals::arrived();
    if (stops && !std::exchange(has_told, true)) tell("Stopping. Another signal ends it at once.");
    return stops;
  };
  context.command_line = command_line;
  return context;
}

void SceneArguments::define(const Command& command, uint64_t& seed, std::optional<double>& at_s, ShotOptions* shots) {
  command.required("SCENE", file, "A scene file (.json), or a model: .gltf, .glb, .fbx, .obj or .ply");
  command.pair("--size", size, "WxH", "Image size, in place of the scene's");
  if (shots == nullptr) {
    command.text("--camera", camera, "NAME", "One of the scene's cameras, which `info` lists. Default: the first");
  } else {
    command.text("--camera", shots->cameras, "NAME|all",
                 "Cameras that `info` lists; give it once for each. Default: the first");
    command.number("--moments", shots->moments, "Take each camera at this many moments, spread over the animation");
    command.number("--sample", shots->sample,
                   "Estimate the full-size figures from about this share of the work, as in 0.05");
  }
  command.number("--seed", seed, "The same seed gives the same image");
  command.number("--at", at_s,
                 "The moment of an animated scene to show, in seconds. Default: 0, or where --frames from 0 end");
  DeviceArguments::define(command);
}

void SceneArguments::define_crop(const Command& command) {
  command.text("--crop", crop_text, "X,Y,W,H", "Only this rectangle of the image, as the whole image has it");
}

std::optional<Rectangle> SceneArguments::crop() const {
  return crop_text.empty() ? std::nullopt : std::optional(parse_rectangle(crop_text, "--crop must be X,Y,W,H"));
}

Scene SceneArguments::load(const ShotOptions& shots) const {
  // A model's camera may decide the size, so one that is named is chosen as the scene loads.
  const bool is_named = !shots.cameras.empty() && shots.cameras.front() != "all";
  return Scene::load(file,
                     {size ? std::optional(Size{size->front(), size->back()}) : std::nullopt,
                      is_named ? shots.cameras.front() : camera},
                     context());
}

void MethodArguments::define(const Command& command, RealtimeOptions& options, int* runs) {
  command.text("--method", methods, "NAME",
               fmt::format("{}. Default: {}. Settings of its own may follow, as in NAME:A=1,B=2",
                           fmt::join(list_methods(), ", "), options.method));
  command.choice("--preset", options.preset, list_presets(), "The settings to start from");
  command.text("--cvars", options.console_files, "PATH",
               "Take settings from an Unreal .ini, or from pasted console lines");
  command.choice("--quality", options.quality, list_quality_levels(),
                 "Unreal's scalability level. Default: the files' own, or epic");
  command.text("--profile", options.device_profile, "NAME",
               "The device profile of the --cvars files that applies. Default: none");
  command.text("--set", options.settings, "NAME=VALUE", "Change a setting; `lightproof settings` lists them");
  command.number("--frames", options.frames, "Frames in each run; the last is the result");
  if (runs != nullptr) command.number("--runs", *runs, "Independent runs; two or more can tell noise from bias");
  command.number("--fps", options.frames_per_second, "Frames a second, for an animated scene");
}

void MethodArguments::take_one(RealtimeOptions& options) const {
  if (methods.size() > 1) throw InputError("only `study` takes several --method");
  if (!methods.empty()) options.method = methods.front();
}

void JudgingArguments::define(const Command& command, std::vector<std::string>& fail_if) {
  command.text("--region", rectangles, "NAME=X,Y,W,H", "Also give the figures for this rectangle of pixels");
  command.text("--mask", masks, "NAME=PATH", "Also give the figures for where this image is white");
  command.text("--fail-if", fail_if, "CONDITION",
               "Exit with 1 if this holds, in quotes, as in 'flip>0.05' or 'abs_energy_bias>0.02'");
}

std::vector<ImageRegion> JudgingArguments::regions() const {
  std::vector<ImageRegion> all(rectangles.size());
  std::ranges::transform(rectangles, all.begin(), parse_region);
  for (const std::string& text : masks) {
    const auto [name, path] = split_name(text, Path(text).stem().string());
    all.push_back({.name = name, .mask = path});
  }
  return all;
}

void parse_scale(const std::string& text, double& scale, bool& fit_scale) {
  fit_scale = text == "fit";
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), scale);
  if (!fit_scale && (error != std::errc() || end != text.data() + text.size()))
    throw InputError(fmt::format("--scale must be a positive number or \"fit\", not \"{}\"", text));
}

ExitStatus report_gates(const Findings& findings) {
  if (findings.passes()) return kDone;
  for (const std::string& sentence : findings.failed_gates) tell("failed: ", sentence);
  if (findings.undecided) warn(findings.undecided->what());
  return kGateHeld;
}

std::string explain(const InputError& error) {
  static const std::map<std::string, std::string> flags{{"at_s", "at"},
                                                        {"checkpoint_every_s", "checkpoint-every"},
                                                        {"frames_per_second", "fps"},
                                                        {"most_advice", "advice"},
                                                        {"regions", "region"},
                                                        {"samples_per_pixel", "spp"},
                                                        {"time_limit_s", "time"}};
  std::string option(error.option());
  if (option.empty()) return error.what();
  if (flags.contains(option)) option = flags.at(option);
  std::ranges::replace(option, '_', '-');
  return fmt::format("{} (see --{})", error.what(), option);
}

}  // namespace lightproof::cli
