#include <fmt/format.h>

#include "console.h"
#include "options.h"

namespace lightproof::cli {
namespace {

struct SimulateArguments {
  SceneArguments scene;
  MethodArguments method;
  SimulateOptions options;
};

ExitStatus run(SimulateArguments arguments) {
  arguments.method.take_one(arguments.options.realtime);
  arguments.options.realtime.crop = arguments.scene.crop();
  const Costs costs = simulate(arguments.scene.load(), arguments.options, arguments.scene.context()).costs;
  if (!arguments.options.debug) return kDone;
  for (const auto& [name, count] : costs.per_frame) tell(fmt::format("  {:<28}{:>9.0f}", name, count));
  for (const auto& [name, count] : costs.per_pixel) tell(fmt::format("  {:<28}{:>9.3f} a pixel", name, count));
  for (const auto& [stage, milliseconds] : costs.stage_ms)
    tell(fmt::format("  {:<28}{:>9.3f} ms", stage, milliseconds));
  return kDone;
}

}  // namespace

Action define_simulate(const Command& command) {
  const auto arguments = std::make_shared<SimulateArguments>();
  SimulateOptions& options = arguments->options;
  arguments->scene.define(command, options.realtime.seed, options.realtime.at_s);
  arguments->scene.define_crop(command);
  command.required("-o,--output", options.output, "An .exr, or a tone-mapped .png; with #### in its name, every frame");
  arguments->method.define(command, options.realtime, &options.runs);
  command.flag("--debug", options.debug,
               "Print counts of work and stage times, and add the method's debug views as layers and as PNGs");
  command.examples(
      "  lightproof simulate scene.json -o game.png --debug\n"
      "  lightproof simulate scene.json -o game.exr --runs 16 --set r.MegaLights.NumSamplesPerPixel=2\n"
      "  lightproof simulate scene.json -o 'walk.####.exr' --frames 120 --cvars DefaultEngine.ini");
  return [arguments] { return run(*arguments); };
}

}  // namespace lightproof::cli
