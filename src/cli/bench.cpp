#include <fmt/format.h>

#include "cli/embree_ceiling.h"
#include "cli/realtime_job.h"
#include "cli/reference_job.h"

namespace lightproof {
namespace {

struct BenchOptions {
  SceneOptions scene;
  RealtimeOptions realtime{.schedule = {.frames = 8, .runs = 5}};
  std::string only = "all";
};

void print(std::string_view what, double value, std::string_view unit) {
  fmt::print("{:<44}{:>10.3f} {}\n", what, value, unit);
}

void time_reference(Workspace& workspace) {
  const RenderSettings settings{.budget = {.samples_per_pixel = 1}};
  // The first launch on a GPU also loads its code.
  if (workspace.device().is_cuda()) render_direct(workspace.on_device(), workspace.opaque_pass(), settings);
  const Render render = render_direct(workspace.on_device(), workspace.opaque_pass(), settings);
  print("reference: one sample of every light", render.seconds, "s");
  print("reference: rays that were not ruled out", render.ray_count / 1e6, "million");
  if (workspace.device().is_cuda()) return;
  const BareRays bare = time_bare_packets(workspace.on_device(), workspace.opaque_pass());
  print("bare rtcOccluded16: shadow rays", bare.count / 1e6, "million");
  print("bare rtcOccluded16, per core", bare.count / bare.seconds / 1e6, "Mrays/s");
  print("reference on those rays, per core", bare.count / (render.seconds * thread_count()) / 1e6, "Mrays/s");
}

void time_realtime(Workspace& workspace, const RealtimeOptions& options) {
  const Simulation simulation = RealtimeJob(workspace, options, options.method()).run();
  const std::string prefix = options.method().info->name + ": ";
  for (const StageTime& time : simulation.stage_times) print(prefix + time.stage, time.milliseconds, "ms");
  print(prefix + "all but the G-buffer", simulation.frame_ms(), "ms");
  for (const auto& [name, count] : simulation.costs.per_pixel) print(prefix + name, count, "a pixel");
  for (const auto& [name, count] : simulation.costs.per_frame) print(prefix + name, count, "in all");
}

ExitStatus run(BenchOptions options) {
  options.realtime.resolve(options.scene);
  Workspace workspace(options.scene, {});
  if (options.only != "realtime") time_reference(workspace);
  if (options.only != "reference") time_realtime(workspace, options.realtime);
  return kDone;
}

}  // namespace

Action define_bench(const Command& command) {
  const auto options = std::make_shared<BenchOptions>();
  options->scene.define(command);
  options->realtime.define(command);
  command.choice("--only", options->only, {"all", "reference", "realtime"}, "What to time");
  command.examples(
      "  lightproof bench scene.json\n  lightproof bench scene.json --only reference --device cpu --threads 1");
  return [options] { return run(*options); };
}

}  // namespace lightproof
