#include "console.h"
#include "options.h"
#include "stop_signals.h"

namespace lightproof::cli {
namespace {

struct RenderArguments {
  SceneArguments scene;
  RenderOptions options;
  bool direct = false, indirect = false;
  Pair shard;
};

ExitStatus run(RenderArguments arguments) {
  RenderOptions& options = arguments.options;
  if (arguments.direct && arguments.indirect) throw InputError("--direct and --indirect cannot both be given");
  if (arguments.direct || arguments.indirect)
    options.lighting = arguments.direct ? Lighting::kDirect : Lighting::kIndirect;
  if (arguments.shard) options.shard = {arguments.shard->front(), arguments.shard->back()};
  options.crop = arguments.scene.crop();
  const Scene scene = arguments.scene.load();
  const StopSignals signals;
  if (render(scene, options, arguments.scene.context()).was_stopped)
    tell("Stopped early. Add --resume to the same command to go on.");
  return kDone;
}

}  // namespace

Action define_render(const Command& command) {
  const auto arguments = std::make_shared<RenderArguments>();
  RenderOptions& options = arguments->options;
  arguments->scene.define(command, options.seed, options.at_s);
  arguments->scene.define_crop(command);
  command.required("-o,--output", options.output,
                   "An .exr with every layer, or a tone-mapped .png; with #### in its name, a sequence");
  command.number("--frames", options.frames, "Frames in a sequence, at the moments that `simulate` takes. Default: 32");
  command.number("--fps", options.frames_per_second, "Frames a second, in a sequence");
  command.flag("--direct", arguments->direct, "Only what a real-time direct-lighting pass answers for");
  command.flag("--indirect", arguments->indirect,
               "Only the light that has bounced, at pixel centres: what real-time GI answers for");
  command.number("--bounces", options.bounces, "Limit indirect bounces; 0 is direct light. Default: no limit");
  command.choice("--filter", options.filter, {"center", "box", "gaussian"}, "The pixel filter. Default: gaussian");
  command.number("--spp", options.samples_per_pixel, "Stop at this many samples a pixel. Default for paths: 64");
  command.number("--target-error", options.target_error,
                 "Stop at this RMS relative standard error. Default for --direct: 0.005");
  command.number("--time", options.time_limit_s, "Stop after this many seconds");
  command.flag("--resume", options.resume,
               "Go on from the checkpoint of a render that was cut short, or add samples to a finished .exr");
  command.number("--checkpoint-every", options.checkpoint_every_s,
                 "Seconds between checkpoints. Default: as often as costs 2% of the time");
  command.pair("--shard", arguments->shard, "I/N", "Render only the Ith of N shares of the image, from 0, for `merge`");
  command.examples(
      "  lightproof render room.glb -o room.png\n"
      "  lightproof render scene.json -o truth.exr --direct --target-error 0.002\n"
      "  lightproof render scene.json -o 'truth.####.exr' --direct --frames 120\n"
      "  lightproof render scene.json -o paths.exr --target-error 0.01 --time 600\n"
      "  lightproof render scene.json -o paths.exr --target-error 0.005 --resume");
  return [arguments] { return run(*arguments); };
}

}  // namespace lightproof::cli
