#include "lightproof/calibrate.h"

#include <fmt/format.h>

#include "console.h"
#include "options.h"
#include "stop_signals.h"

namespace lightproof::cli {
namespace {

struct CalibrateArguments {
  SceneArguments scene;
  MethodArguments method;
  CalibrateOptions options;
  std::vector<Path> captures;
  std::string scale = "1";
};

ExitStatus run(CalibrateArguments arguments) {
  CalibrateOptions& options = arguments.options;
  arguments.method.take_one(options.realtime);
  parse_scale(arguments.scale, options.scale, options.fit_scale);
  if (const Pair& size = arguments.scene.size) options.size = {size->front(), size->back()};
  const Scene scene = arguments.scene.load();
  const StopSignals signals;
  const Findings findings =
      calibrate(scene, {arguments.captures.begin(), arguments.captures.end()}, options, arguments.scene.context());
  print_lines(findings.summary);
  fmt::print("Settings: {}\nReport: {}\n", (options.folder / "calibrated.ini").string(), findings.page.string());
  return kDone;
}

}  // namespace

Action define_calibrate(const Command& command) {
  const auto arguments = std::make_shared<CalibrateArguments>();
  CalibrateOptions& options = arguments->options;
  arguments->scene.define(command, options.realtime.seed, options.realtime.at_s);
  command.required("CAPTURE", arguments->captures,
                   "Linear images of the scene from the engine, or a folder of them; each is an independent run");
  command.required("-o,--output", options.folder, "A folder for calibrated.ini, report.html and report.json");
  arguments->method.define(command, options.realtime, nullptr);
  command.text("--scale", arguments->scale, "X|fit",
               "Multiply the captures by this, or ignore their overall brightness");
  command.text("--layer", options.layer, "NAME", "The layer or part of each EXR to fit");
  command.flag("--allow-mismatch", options.allow_mismatch, "Fit captures that seem not to belong with the scene");
  command.examples(
      "  lightproof calibrate scenes/calibration/filters.json capture1.exr capture2.exr -o fit\n"
      "  lightproof calibrate level.json captures/ --cvars DefaultEngine.ini --cvars fit/calibrated.ini -o next\n"
      "  lightproof calibrate level.json captures/ --scale 8 --set lightproof.Grid.FarDepth=100000 -o fit");
  return [arguments] { return run(*arguments); };
}

}  // namespace lightproof::cli
