#include "api/embree_ceiling.h"
#include "api/realtime_job.h"
#include "api/reference_job.h"

namespace lightproof::internal {
namespace {

void time_reference(Workspace& workspace, std::vector<Measurement>& results) {
  const RenderSettings settings{.budget = {.samples_per_pixel = 1}};
  // The first launch on a GPU also loads its code.
  if (workspace.device().is_cuda()) render_direct(workspace.on_device(), workspace.opaque_pass(), settings);
  const Render render = render_direct(workspace.on_device(), workspace.opaque_pass(), settings);
  results.push_back({"reference: one sample of every light", render.seconds, "s"});
  results.push_back({"reference: rays that were not ruled out", render.ray_count / 1e6, "million"});
  if (workspace.device().is_cuda()) return;
  const BareRays bare = time_bare_packets(workspace.on_device(), workspace.opaque_pass());
  results.push_back({"bare rtcOccluded16: shadow rays", bare.count / 1e6, "million"});
  results.push_back({"bare rtcOccluded16, per core", bare.count / bare.seconds / 1e6, "Mrays/s"});
  results.push_back(
      {"reference on those rays, per core", bare.count / (render.seconds * thread_count()) / 1e6, "Mrays/s"});
}

void time_realtime(Workspace& workspace, const RealtimePlan& plan, std::vector<Measurement>& results) {
  const Costs costs = to_costs(RealtimeJob(workspace, plan, plan.method()).run());
  const std::string prefix = plan.method().info->name + ": ";
  for (const auto& [stage, milliseconds] : costs.stage_ms) results.push_back({prefix + stage, milliseconds, "ms"});
  results.push_back({prefix + "all but the G-buffer", costs.frame_ms, "ms"});
  for (const auto& [name, count] : costs.per_pixel) results.push_back({prefix + name, count, "a pixel"});
  for (const auto& [name, count] : costs.per_frame) results.push_back({prefix + name, count, "in all"});
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

std::vector<Measurement> benchmark(const Scene& scene, const BenchmarkOptions& options, const Context& context) {
  const internal::Messenger messenger(context);
  internal::RealtimePlan plan(scene, options.realtime, options.runs, messenger);
  plan.setup.default_time_s = 0;
  internal::Workspace workspace(scene, plan.setup, messenger);
  std::vector<Measurement> results;
  if (options.times_reference) internal::time_reference(workspace, results);
  if (options.times_realtime) internal::time_realtime(workspace, plan, results);
  return results;
}

}  // namespace lightproof
