#include "cli/realtime_job.h"

#include <fmt/ranges.h>

#include "cli/console.h"
#include "realtime/megalights/megalights.h"

namespace lightproof {

void RealtimeOptions::define(const Command& command) {
  command.choice("--method", method, {"megalights"}, "The real-time method");
  command.choice("--preset", preset, megalights::preset_names(), "The settings to start from");
  command.repeated("--set", assignments, "NAME=VALUE", "Change a setting; `lightproof settings` lists them");
  command.number("--frames", schedule.frames, 1, 1e6, "Frames in each run; the last is the result");
  command.number("--runs", schedule.runs, 1, 1e6, "Independent runs; two or more can tell noise from bias");
  command.number("--fps", schedule.frames_per_second, 1e-3, 1e6, "Frames a second, for an animated scene");
}

megalights::Settings RealtimeOptions::settings() const {
  megalights::Settings result = megalights::preset(preset);
  for (const std::string& assignment : assignments) megalights::apply_assignment(result, assignment);
  return result;
}

Simulation run_realtime(Workspace& workspace, const RealtimeOptions& options, const RunObserver& observer) {
  const megalights::Settings settings = options.settings();
  Schedule schedule = options.schedule;
  schedule.seed = workspace.options().seed;
  schedule.end_time_s = workspace.options().time_s;
  megalights::MegaLights method(workspace.on_device(), workspace.opaque_pass(), settings, workspace.ev100());
  Simulation simulation =
      simulate(workspace.on_device(), workspace.opaque_pass(), method, schedule, observer, console_progress());

  tell(fmt::format("MegaLights: {} x {} frames in {:.2f} s; {:.2f} rays a pixel", schedule.runs, schedule.frames,
                   simulation.seconds, simulation.costs.per_pixel.at("world_rays")));
  for (const std::string& warning : simulation.costs.warnings) workspace.warn(warning);
  std::map<std::string, std::string>& header = simulation.image.header;
  header = {{"method", options.method},
            {"preset", options.preset},
            {"frames", std::to_string(schedule.frames)},
            {"fps", fmt::to_string(schedule.frames_per_second)},
            {"run_means", fmt::to_string(fmt::join(simulation.run_means, " "))}};
  std::vector<std::string> assignments;
  for (const megalights::SettingInfo& info : megalights::setting_table()) {
    assignments.push_back(fmt::format("{}={:g}", info.name, info.value_in(settings)));
  }
  header["settings"] = fmt::to_string(fmt::join(assignments, " "));
  workspace.stamp(simulation.image, "direct");
  return simulation;
}

}  // namespace lightproof
