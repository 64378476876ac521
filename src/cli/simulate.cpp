#include <fmt/format.h>

#include <algorithm>

#include "cli/console.h"
#include "cli/realtime_job.h"
#include "core/error.h"
#include "io/image_file.h"
#include "io/sequence.h"
#include "realtime/megalights/inspect.h"
#include "realtime/megalights/megalights.h"
#include "report/color_map.h"

namespace lightproof {
namespace {

struct SimulateOptions {
  SceneOptions scene;
  RealtimeOptions realtime;
  std::string output;
  bool debug = false;
};

void write_debug_pictures(const Path& output, const Image& image, Workspace& workspace) {
  const auto write = [&](const std::string& view, const Image& picture, const std::string& legend) {
    const Path path = Path(output).replace_extension(view + ".png");
    check_not_an_input(path, workspace.scene().files);
    write_file(path, encode_display_image(picture, "png"));
    fmt::print("{}{}\n", path.string(), legend);
  };
  for (const auto& [name, values] : image.channels()) {
    if (!name.starts_with(megalights::kDebugPrefix) || !name.ends_with(".Y")) continue;
    const std::string view =
        name.substr(megalights::kDebugPrefix.size(), name.size() - megalights::kDebugPrefix.size() - 2);
    ColorScale scale = view == "caster_mismatch" ? ColorScale::diverging(values) : ColorScale::sequential(values);
    if (scale.low == 0)
      scale.high = view == "tile_class" ? megalights::kEmptyClass : max(std::ranges::max(values), 1.0f);
    write(view, scale.paint(image.size(), values), fmt::format("  ({:g} to {:g})", scale.low, scale.high));
  }
  write("before_denoising",
        to_display(image.size(), image.layer(std::string(megalights::kDebugPrefix) + "before_denoising"),
                   workspace.ev100()),
        "");
}

ExitStatus run(SimulateOptions options) {
  options.realtime.resolve(options.scene);
  check_image_name(options.output);
  Schedule& schedule = options.realtime.schedule;
  schedule.shows_every_frame = is_numbered(options.output);
  if (schedule.shows_every_frame && schedule.runs > 1)
    throw InputError("a numbered sequence is one run, so --runs must be 1");
  const std::vector<Path> outputs = frame_files(options.output, schedule.frames);
  check_frames_are_own(options.output, outputs, "method");
  Workspace workspace(options.scene, outputs, false, options.realtime.schedule.natural_end_s());

  int frame_number = 0;
  RealtimeJob job(workspace, options.realtime, options.realtime.method());
  const Simulation simulation = job.run([&](const RealtimeMethod& method, Image& image) {
    const Path& path = outputs[frame_number++];
    const auto* with_views = options.debug ? dynamic_cast<const megalights::MegaLights*>(&method) : nullptr;
    if (with_views != nullptr) megalights::add_debug_layers(workspace.device(), *with_views, image);
    write_image(path, image, workspace.ev100());
    fmt::print("{}\n", path.string());
    if (with_views != nullptr) write_debug_pictures(path, image, workspace);
  });
  warn_of_later_frames(options.output, schedule.frames);
  if (!options.debug) return kDone;
  for (const auto& [name, count] : simulation.costs.per_frame) tell(fmt::format("  {:<28}{:>9.0f}", name, count));
  for (const auto& [name, count] : simulation.costs.per_pixel)
    tell(fmt::format("  {:<28}{:>9.3f} a pixel", name, count));
  for (const StageTime& time : simulation.stage_times)
    tell(fmt::format("  {:<28}{:>9.3f} ms", time.stage, time.milliseconds));
  return kDone;
}

}  // namespace

Action define_simulate(const Command& command) {
  const auto options = std::make_shared<SimulateOptions>();
  options->scene.define(command);
  command.required("-o,--output", options->output,
                   "An .exr, or a tone-mapped .png; with #### in its name, every frame");
  options->realtime.define(command);
  command.flag("--debug", options->debug,
               "Print counts of work and stage times; for megalights, also add debug views as layers and as PNGs");
  command.examples(
      "  lightproof simulate scene.json -o game.png --debug\n"
      "  lightproof simulate scene.json -o game.exr --runs 16 --set r.MegaLights.NumSamplesPerPixel=2\n"
      "  lightproof simulate scene.json -o 'walk.####.exr' --frames 120 --cvars DefaultEngine.ini");
  return [options] { return run(*options); };
}

}  // namespace lightproof
