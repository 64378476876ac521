#include "api/reference_job.h"

#include <fmt/format.h>

#include "api/render_header.h"
#include "core/error.h"
#include "reference/combine.h"

namespace lightproof::internal {
namespace {

std::string filter_name(const ReferenceOptions& options) {
  return !options.filter.empty() ? options.filter : (options.direct || options.indirect ? "center" : "gaussian");
}

// Returns an image with no pixels yet, whose header says what is to be rendered.
Image describe_job(const Workspace& workspace, const ReferenceOptions& options) {
  Image image(workspace.viewport().image_size());
  std::string& settings = image.header["settings"] = "filter=" + filter_name(options);
  if (!options.direct) settings += " bounces=" + (options.bounces ? std::to_string(*options.bounces) : "unlimited");
  if (options.shard.count > 1) image.header["shard"] = shard_text(options.shard);
  if (!workspace.scene().light_groups.empty()) image.header["light_groups"] = hash_light_groups(workspace.scene());
  workspace.stamp(image, options.direct ? "direct" : (options.indirect ? "indirect" : "paths"), workspace.time_s());
  return image;
}

std::optional<Render> finished_render(const Path& output, const Image& job, const Messenger& messenger) {
  if (extension_of(output) != ".exr" || !std::filesystem::exists(output)) {
    messenger.tell("There is nothing to resume, so the render starts afresh");
    return {};
  }
  Render render = read_render(output);
  // A file from before groups were recorded shows them only as layers.
  if (!render.image.header.contains("rounds")) render.image.header["light_groups"] = job.header_entry("light_groups");
  if (const std::string difference = how_jobs_differ(job_of(render.image), job_of(job)); !difference.empty())
    throw InputError(fmt::format("{}: cannot be resumed: {}", output.string(), difference));
  messenger.tell(fmt::format("{} so far: {}", output.string(), describe_accuracy(render)));
  render.was_stopped = false;
  return render;
}

Render render_round(Workspace& workspace, const ReferenceOptions& options, const Budget& budget, int round,
                    RenderMonitor& monitor) {
  static const std::map<std::string, PixelFilter> filters{
      {"center", PixelFilter::kCenter}, {"box", PixelFilter::kBox}, {"gaussian", PixelFilter::kGaussian}};
  const RenderSettings settings{budget,
                                seed_of_round(workspace.seed(), round),
                                options.bounces.value_or(kUnlimitedBounces),
                                filters.at(filter_name(options)),
                                options.typical_luminance,
                                options.shard,
                                &monitor,
                                options.indirect};
  const Progress progress = workspace.messenger().progress_without_cancelling();
  return options.direct ? render_direct(workspace.on_device(), workspace.opaque_pass(), settings, progress)
                        : render_paths(workspace.on_device(), settings, progress);
}

// One round is enough, unless it took up a checkpoint that was planned for another budget, or adds to a finished
// render.
Render render_rounds(Workspace& workspace, const ReferenceOptions& options, const Budget& budget,
                     Checkpoints& checkpoints) {
  std::optional<Render>& so_far = checkpoints.earlier;
  for (bool goes_on = true;;) {
    if (so_far) summarise(*so_far, budget);
    const std::optional<Budget> rest = so_far ? remaining_budget(budget, *so_far) : budget;
    if (so_far && !(rest && goes_on)) return std::move(*so_far);
    Render more =
        render_round(workspace, options, rest.value_or(budget), so_far ? so_far->round_count : 0, checkpoints);
    goes_on = !more.was_stopped && !more.missed_target && !budget.time_s;
    if (so_far) {
      add_samples(*so_far, more);
    } else {
      so_far = std::move(more);
    }
  }
}

}  // namespace

Render render_reference(Workspace& workspace, const ReferenceOptions& options, const Path& output) {
  const Int2 size = workspace.viewport().image_size();
  if (options.shard.count > Tiling(size).tile_count())
    throw InputError(
        fmt::format("an image of {}x{} has only {} tiles to share out", size.x, size.y, Tiling(size).tile_count()),
        "shard");
  workspace.explain_what_is_left_out(options.direct);
  const Image job = describe_job(workspace, options);
  CheckpointHeader identity = job_of(job);
  if (options.typical_luminance) identity["light_totals"] = "kept";
  Checkpoints checkpoints(output, identity, budget_text(options.budget), options.checkpoints, size,
                          workspace.messenger());
  Budget budget = budget_from(checkpoints.budget());
  if (options.checkpoints.must_resume && !checkpoints.is_resuming()) {
    checkpoints.earlier = finished_render(output, job, workspace.messenger());
    if (checkpoints.earlier && !budget.has_a_limit()) {
      budget = budget_from(checkpoints.earlier->image.header_entry("settings"));
      if (budget.time_s)
        throw InputError("say how much to add, as samples, a target error or a time", "samples_per_pixel");
    }
  }
  const std::string stated_budget = budget_text(budget);
  if (!budget.has_a_limit()) budget = default_budget(options.direct);

  Render render = render_rounds(workspace, options, budget, checkpoints);
  workspace.messenger().tell(fmt::format("Reference: {}; {:.1f} million rays in {:.2f} s", describe_accuracy(render),
                                         render.ray_count / 1e6, render.seconds));
  render.image.header = job.header;
  if (!stated_budget.empty()) render.image.header["settings"] += ' ' + stated_budget;
  record_in_header(render);
  if (!options.direct && has_sharp_caustics(workspace.scene(), options.bounces.value_or(kUnlimitedBounces)))
    render.image.header["sharp_caustics"] = "1";
  for (const Doubt& doubt : doubts_of(render.image)) workspace.warn(doubt.warning);
  return render;
}

}  // namespace lightproof::internal
