#include <fmt/format.h>

#include <algorithm>

#include "cli/console.h"
#include "cli/reference_job.h"
#include "cli/render_header.h"
#include "cli/stop_signals.h"
#include "core/error.h"
#include "io/sequence.h"
#include "realtime/simulate.h"

namespace lightproof {
namespace {

struct RenderOptions {
  SceneOptions scene;
  ReferenceOptions reference;
  std::string output, shard;
  std::optional<int> frames;
  double frames_per_second = Schedule().frames_per_second;
};

// `ev100` is metered from the image if it is not known yet.
void write_render(const Path& output, Render& render, std::optional<double>& ev100, bool is_shard) {
  if (!ev100 && !is_shard) {
    ev100 = meter_ev100(render.image);
    tell(fmt::format("Metered ev100: {:g}", *ev100));
  }
  if (ev100) render.image.header["ev100"] = fmt::to_string(*ev100);
  write_image(output, render.image, ev100.value_or(0));
  fmt::print("{}\n", output.string());
  if (render.was_stopped) {
    tell("Stopped early. Add --resume to the same command to go on.");
    StopSignals::obey();
  }
  discard_checkpoint(output);
  StopSignals::obey();
}

ExitStatus run(RenderOptions options) {
  ReferenceOptions& reference = options.reference;
  reference.shard = shard_from(options.shard);
  reference.checkpoints.wants_image_when_stopped = true;
  const bool is_shard = reference.shard.count > 1;
  if (is_shard && extension_of(options.output) != ".exr")
    throw InputError("a shard must be an .exr, for `merge` to read");
  if (reference.direct &&
      (reference.bounces.value_or(0) != 0 || !(reference.filter.empty() || reference.filter == "center"))) {
    throw InputError(
        "--direct shades pixel centres with no bounces; for filtered direct light, use --bounces 0 in its place");
  }
  if (reference.direct && reference.indirect) throw InputError("--direct and --indirect cannot both be given");
  check_image_name(options.output);
  const bool is_sequence = is_numbered(options.output);
  if (options.frames && !is_sequence)
    throw InputError("--frames needs #### in the output's name, for each frame's number");
  Schedule schedule{.frames = is_sequence ? options.frames.value_or(Schedule().frames) : 1,
                    .frames_per_second = options.frames_per_second};
  schedule.end_time_s = options.scene.time_s.value_or(schedule.natural_end_s());
  const std::vector<Path> images = frame_files(options.output, schedule.frames);
  check_frames_are_own(options.output, images, "batches");
  std::vector<Path> outputs = images;
  std::ranges::transform(images, std::back_inserter(outputs), checkpoint_beside);
  Workspace workspace(options.scene, outputs, false, schedule.end_time_s);
  std::optional<double> ev100 = reference.direct ? workspace.ev100() : workspace.scene().ev100;
  const StopSignals signals;
  Render render;
  for (int frame = 0; frame < schedule.frames; ++frame) {
    const Path& output = images[frame];
    for (const Path& file : {output, checkpoint_beside(output)}) remove_leftovers(file);
    workspace.set_time(schedule.time_of(frame));
    // Where nothing has moved, the last frame's image serves again. One that is resumed has samples of its own.
    if (reference.checkpoints.must_resume ||
        render.image.header_entry("scene_hash") != workspace.scene_hash().at(workspace.time_s())) {
      render = {};
      render = render_reference(workspace, reference, output);
    }
    render.image.header["at"] = fmt::to_string(workspace.time_s());
    write_render(output, render, ev100, is_shard);
  }
  warn_of_later_frames(options.output, schedule.frames);
  return kDone;
}

}  // namespace

Action define_render(const Command& command) {
  const auto options = std::make_shared<RenderOptions>();
  ReferenceOptions& reference = options->reference;
  options->scene.define(command);
  command.required("-o,--output", options->output,
                   "An .exr with every layer, or a tone-mapped .png; with #### in its name, a sequence");
  command.number(
      "--frames", options->frames, 1, 1e6,
      fmt::format("Frames in a sequence, at the moments that `simulate` takes. Default: {}", Schedule().frames));
  command.number("--fps", options->frames_per_second, 1e-3, 1e6, "Frames a second, in a sequence");
  command.flag("--direct", reference.direct, "Only what a real-time direct-lighting pass answers for");
  command.flag("--indirect", reference.indirect,
               "Only the light that has bounced, at pixel centres: what real-time GI answers for");
  command.number("--bounces", reference.bounces, 0, 1e9,
                 "Limit indirect bounces; 0 is direct light. Default: no limit");
  command.choice("--filter", reference.filter, {"center", "box", "gaussian"}, "The pixel filter. Default: gaussian");
  command.number("--spp", reference.budget.samples_per_pixel, 1, kMaxSamplesPerPixel,
                 fmt::format("Stop at this many samples a pixel. Default for paths: {}", kDefaultSamplesPerPixel));
  command.number(
      "--target-error", reference.budget.target_error, 1e-6, 1,
      fmt::format("Stop at this RMS relative standard error. Default for --direct: {}", kDefaultTargetError));
  command.number("--time", reference.budget.time_s, 1e-3, 1e8, "Stop after this many seconds");
  command.flag("--resume", reference.checkpoints.must_resume,
               "Go on from the checkpoint of a render that was cut short, or add samples to a finished .exr");
  command.number("--checkpoint-every", reference.checkpoints.interval_s, 0, 1e9,
                 "Seconds between checkpoints. Default: as often as costs 2% of the time");
  command.text("--shard", options->shard, "I/N", "Render only the Ith of N shares of the image, from 0, for `merge`");
  command.examples(
      "  lightproof render room.glb -o room.png\n"
      "  lightproof render scene.json -o truth.exr --direct --target-error 0.002\n"
      "  lightproof render scene.json -o 'truth.####.exr' --direct --frames 120\n"
      "  lightproof render scene.json -o paths.exr --target-error 0.01 --time 600\n"
      "  lightproof render scene.json -o paths.exr --target-error 0.005 --resume");
  return [options] { return run(*options); };
}

}  // namespace lightproof
