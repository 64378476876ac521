#include <fmt/format.h>

#include "cli/realtime_job.h"

namespace lightproof {
namespace {

struct Options {
  SceneOptions scene;
  RealtimeOptions realtime;
  std::string output;
};

ExitStatus run(const Options& options) {
  options.realtime.settings();
  check_image_name(options.output);
  Workspace workspace(options.scene, {options.output});
  const Simulation simulation = run_realtime(workspace, options.realtime);
  write_image(options.output, simulation.image, workspace.ev100());
  fmt::print("{}\n", options.output);
  return kDone;
}

}  // namespace

Action define_simulate(const Command& command) {
  const auto options = std::make_shared<Options>();
  options->scene.define(command);
  command.required("-o,--output", options->output, "An .exr with every layer, or a tone-mapped .png");
  options->realtime.define(command);
  command.examples(
      "  lightproof simulate scene.json -o game.png\n"
      "  lightproof simulate scene.json -o game.exr --runs 16 --set r.MegaLights.NumSamplesPerPixel=2\n"
      "  lightproof simulate scene.json -o unbiased.exr --preset unbiased --frames 2 --runs 256");
  return [options] { return run(*options); };
}

}  // namespace lightproof
