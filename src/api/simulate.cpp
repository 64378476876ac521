#include <fmt/format.h>

#include <algorithm>

#include "api/outputs.h"
#include "api/realtime_job.h"
#include "io/images/image_file.h"
#include "io/images/sequence.h"
#include "report/color_map.h"

namespace lightproof::internal {
namespace {

void write_debug_picture(const Path& output, const DebugView& view, const Image& image, Workspace& workspace) {
  const Path path = Path(output).replace_extension(view.name + ".png");
  check_not_an_input(path, workspace.scene().files);
  const auto write = [&](const Image& picture, const std::string& legend) {
    write_file(path, encode_display_image(picture, "png"));
    workspace.messenger().wrote(path.string() + legend);
  };
  if (view.kind == DebugView::Kind::kLight) {
    write(to_display(image.size(), image.layer(view.layer()), workspace.ev100()), "");
    return;
  }
  const std::span<const float> values = image.channel(view.layer() + ".Y");
  ColorScale scale =
      view.kind == DebugView::Kind::kSignedAmount ? ColorScale::diverging(values) : ColorScale::sequential(values);
  if (scale.low == 0) scale.high = view.highest.value_or(max(std::ranges::max(values), 1.0f));
  write(scale.paint(image.size(), values), fmt::format("  ({:g} to {:g})", scale.low, scale.high));
}

// A method's views cover its whole frame.
std::vector<DebugView> add_debug_views(const RealtimeMethod& method, const Viewport& viewport, Image& image) {
  if (viewport.is_whole()) return method.add_debug_views(image);
  Image frame(viewport.frame_size());
  frame.add_layer(layer::kEmission);
  const std::vector<DebugView> views = method.add_debug_views(frame);
  image.accumulate(viewport.excerpt(frame));
  for (const DebugView& view : views) {
    if (view.kind == DebugView::Kind::kLight) image.add_to_layer(view.layer(), image.layer(layer::kEmission));
  }
  return views;
}

SimulateResult simulate_runs(const lightproof::Scene& scene, const SimulateOptions& options,
                             const Messenger& messenger) {
  RealtimePlan plan(scene, options.realtime, options.runs, messenger);
  plan.schedule.shows_every_frame = is_numbered(options.output);
  if (plan.schedule.shows_every_frame && options.runs > 1)
    throw InputError("a numbered sequence can be of only one run", "runs");
  const std::vector<Path> outputs = frame_files(options.output, plan.schedule.frames);
  if (!options.output.empty()) {
    check_image_name(options.output);
    check_frames_are_own(options.output, outputs, "method");
    check_outputs(outputs, plan.inputs);
  }

  Workspace workspace(scene, plan.setup, messenger);
  auto next_output = outputs.begin();
  Simulation simulation =
      RealtimeJob(workspace, plan, plan.method()).run([&](const RealtimeMethod& method, Image& image) {
        const std::vector<DebugView> views =
            options.debug ? add_debug_views(method, workspace.viewport(), image) : std::vector<DebugView>();
        const Path& path = *next_output++;
        if (path.empty()) return;
        write_image(path, image, workspace.ev100());
        messenger.wrote(path.string());
        for (const DebugView& view : views) write_debug_picture(path, view, image, workspace);
      });
  warn_of_later_frames(options.output, plan.schedule.frames, messenger);
  return {lightproof::Image(std::move(simulation.image)), to_costs(simulation)};
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

SimulateResult simulate(const Scene& scene, const SimulateOptions& options, const Context& context) {
  return internal::simulate_runs(scene, options, internal::Messenger(context));
}

}  // namespace lightproof
