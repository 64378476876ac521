#include "cli/realtime_job.h"

#include <fmt/ranges.h>

#include "cli/console.h"
#include "realtime/megalights/cvars.h"
#include "realtime/megalights/megalights.h"

namespace lightproof {
namespace {

std::map<std::string, std::string> describe(const RealtimeOptions& options, int frames,
                                            std::span<const double> run_means) {
  std::vector<std::string> assignments;
  for (const megalights::SettingInfo& info : megalights::setting_table()) {
    assignments.push_back(fmt::format("{}={:g}", info.name, info.value_in(options.settings)));
  }
  return {{"method", options.method},
          {"preset", options.preset},
          {"settings", fmt::to_string(fmt::join(assignments, " "))},
          {"frames", std::to_string(frames)},
          {"fps", fmt::to_string(options.schedule.frames_per_second)},
          {"run_means", fmt::to_string(fmt::join(run_means, " "))}};
}

}  // namespace

void RealtimeOptions::define(const Command& command, bool with_runs) {
  command.choice("--method", method, {"megalights"}, "The real-time method");
  command.choice("--preset", preset, megalights::preset_names(), "The settings to start from");
  command.choice("--quality", quality, megalights::quality_names(), "One of Unreal's quality levels");
  command.text("--cvars", cvars_file, "PATH", "Take settings from an Unreal .ini, or from pasted console lines");
  command.repeated("--set", assignments, "NAME=VALUE", "Change a setting; `lightproof settings` lists them");
  command.number("--frames", schedule.frames, 1, 1e6, "Frames in each run; the last is the result");
  if (with_runs)
    command.number("--runs", schedule.runs, 1, 1e6, "Independent runs; two or more can tell noise from bias");
  command.number("--fps", schedule.frames_per_second, 1e-3, 1e6, "Frames a second, for an animated scene");
}

void RealtimeOptions::resolve() {
  settings = megalights::preset(preset);
  megalights::apply_quality(settings, quality);
  if (!cvars_file.empty()) warnings = megalights::apply_cvars(settings, cvars_file, read_text(cvars_file));
  for (const std::string& assignment : assignments) megalights::apply_assignment(settings, assignment);
}

Simulation run_realtime(Workspace& workspace, const RealtimeOptions& options, const RunObserver& observer,
                        const FrameInspector& inspector) {
  for (const std::string& warning : options.warnings) workspace.warn(warning);
  Schedule schedule = options.schedule;
  schedule.seed = workspace.options().seed;
  schedule.end_time_s = workspace.time_s();
  megalights::MegaLights method(workspace.on_device(), workspace.opaque_pass(), options.settings, workspace.ev100());
  const auto finish_image = [&](int frame, Simulation& so_far) {
    so_far.image.header = describe(options, frame + 1, so_far.run_means);
    workspace.stamp(so_far.image, "direct", schedule.time_of(frame));
    if (inspector) inspector(method.frame(), so_far.image);
  };
  Simulation simulation = simulate(workspace.on_device(), workspace.opaque_pass(), method, schedule,
                                   {observer, finish_image, console_progress()});

  tell(fmt::format("MegaLights: {} x {} frames in {:.2f} s; {:.2f} rays a pixel", schedule.runs, schedule.frames,
                   simulation.seconds, simulation.costs.per_pixel.at("rays")));
  for (const std::string& warning : simulation.costs.warnings) workspace.warn(warning);
  return simulation;
}

}  // namespace lightproof
