#include "lightproof/render.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/limits.h"
#include "api/outputs.h"
#include "api/reference_job.h"
#include "api/render_header.h"
#include "io/images/sequence.h"
#include "realtime/simulate.h"

namespace lightproof::internal {
namespace {

ReferenceOptions checked(const RenderOptions& options) {
  check_range("samples_per_pixel", options.samples_per_pixel, 1, kMaxSamplesPerPixel);
  check_target_error(options.target_error);
  check_range("time_limit_s", options.time_limit_s, 1e-3, 1e8);
  check_range("bounces", options.bounces, 0, 1e9);
  check_range("checkpoint_every_s", options.checkpoint_every_s, 0, 1e9);
  check_clock(options.frames, options.frames_per_second, options.at_s);
  if (!options.filter.empty()) check_choice("filter", "filter", options.filter, {"center", "box", "gaussian"});
  const bool is_direct = options.lighting == Lighting::kDirect;
  if (is_direct && (options.bounces.value_or(0) != 0 || !(options.filter.empty() || options.filter == "center"))) {
    throw InputError(
        "direct lighting shades pixel centres with no bounces; for filtered direct light, trace paths with 0 bounces",
        "bounces");
  }
  if (options.frames && !is_numbered(options.output))
    throw InputError("a sequence needs #### in the output's name, for each frame's number", "frames");
  if (options.output.empty() && options.resume)
    throw InputError("only a render with an output can be resumed", "resume");
  if (!options.output.empty() && options.shard.count > 1 && extension_of(options.output) != ".exr")
    throw InputError("a shard must be an .exr, so that it can be merged");
  return {
      .direct = is_direct,
      .indirect = options.lighting == Lighting::kIndirect,
      .budget = {options.samples_per_pixel, options.target_error, options.time_limit_s},
      .bounces = options.bounces,
      .filter = options.filter,
      .shard = checked_shard(options.shard),
      .checkpoints = {
          .must_resume = options.resume, .wants_image_when_stopped = true, .interval_s = options.checkpoint_every_s}};
}

void check_render_outputs(const Path& output, const std::vector<Path>& images, const Scene& scene) {
  check_image_name(output);
  check_frames_are_own(output, images, "batches");
  std::vector<Path> files = images;
  std::ranges::transform(images, std::back_inserter(files), checkpoint_beside);
  check_outputs(files, scene.files);
  for (const Path& file : files) remove_leftovers(file);
}

RenderResult render_frames(const lightproof::Scene& scene, const RenderOptions& options, const Messenger& messenger) {
  const ReferenceOptions reference = checked(options);
  Schedule schedule{.frames = is_numbered(options.output) ? options.frames.value_or(Schedule().frames) : 1,
                    .frames_per_second = options.frames_per_second};
  schedule.end_time_s = options.at_s.value_or(schedule.natural_end_s());
  const std::vector<Path> images = frame_files(options.output, schedule.frames);
  if (!options.output.empty()) check_render_outputs(options.output, images, *scene.data());

  Workspace workspace(
      scene,
      {options.seed, options.at_s, schedule.end_time_s, viewport_for(*scene.data(), scene.data()->size, options.crop)},
      messenger);
  std::optional<double> ev100 = reference.direct ? workspace.ev100() : workspace.scene().ev100;
  Render render;
  for (int frame = 0; frame < schedule.frames && !render.was_stopped; ++frame) {
    const Path& output = images[frame];
    workspace.set_time(schedule.time_of(frame));
    // Where nothing has moved, the last frame's image serves again. A resumed frame has samples of its own, so it
    // cannot share an image.
    if (options.resume || render.image.header_entry("scene_hash") != workspace.scene_hash().at(workspace.time_s())) {
      render = {};
      render = render_reference(workspace, reference, output);
    }
    // A shard is mostly black, so only the merged image can be metered.
    if (!ev100 && reference.shard.count == 1) {
      ev100 = meter_ev100(render.image);
      messenger.tell(fmt::format("Metered ev100: {:g}", *ev100));
    }
    render.image.header["at"] = fmt::to_string(workspace.time_s());
    if (ev100) render.image.header["ev100"] = fmt::to_string(*ev100);
    if (output.empty()) continue;
    write_image(output, render.image, ev100.value_or(0));
    messenger.wrote(output.string());
    if (!render.was_stopped) discard_checkpoint(output);
    if (frame + 1 < schedule.frames && messenger.is_cancelled()) render.was_stopped = true;
  }
  warn_of_later_frames(options.output, schedule.frames, messenger);
  return to_result(std::move(render));
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

RenderResult render(const Scene& scene, const RenderOptions& options, const Context& context) {
  return internal::render_frames(scene, options, internal::Messenger(context));
}

}  // namespace lightproof
