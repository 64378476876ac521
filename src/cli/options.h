// Several commands share these options, which are parsed here into the library's structs.
#pragma once

#include "command.h"
#include "lightproof/study.h"

namespace lightproof::cli {

using Pair = std::optional<std::array<int, 2>>;

struct DeviceArguments {
  void define(const Command& command);
  // The context prints, and is cancelled by a signal while a StopSignals exists.
  Context context() const;

  std::string device = "auto";
  int threads = 0;
  std::string command_line;
};

struct SceneArguments : DeviceArguments {
  // A command that has `shots` takes several cameras.
  void define(const Command& command, uint64_t& seed, std::optional<double>& at_s, ShotOptions* shots = nullptr);
  void define_crop(const Command& command);
  Scene load(const ShotOptions& shots = {}) const;
  std::optional<Rectangle> crop() const;

  Path file;
  Pair size;
  std::string camera, crop_text;
};

struct MethodArguments {
  void define(const Command& command, RealtimeOptions& options, int* runs);
  // Gives `options` the first method. Throws InputError if there are others.
  void take_one(RealtimeOptions& options) const;

  std::vector<std::string> methods;
};

struct JudgingArguments {
  void define(const Command& command, std::vector<std::string>& fail_if);
  std::vector<ImageRegion> regions() const;

  std::vector<std::string> rectangles, masks;
};

// Reads the value of --scale, which is a number or "fit".
void parse_scale(const std::string& text, double& scale, bool& fit_scale);

// Says which gates failed. Throws InputError if none failed and one is undecided.
ExitStatus report_gates(const Findings& findings);

// Returns the error's message, with the flag that stands for the option at fault, if there is one.
std::string explain(const InputError& error);

}  // namespace lightproof::cli
