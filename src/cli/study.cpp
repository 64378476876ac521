#include <fmt/format.h>

#include "cli/gates.h"
#include "cli/realtime_job.h"
#include "cli/reference_job.h"
#include "io/image_file.h"
#include "report/report.h"

namespace lightproof {
namespace {

constexpr int kDefaultRuns = 16;

struct Options {
  SceneOptions scene;
  RealtimeOptions realtime{.schedule = {.runs = kDefaultRuns}};
  double target_error = kDefaultTargetError;
  Gates gates;
  std::string folder;
  std::string command_line;
};

void describe_run(const Options& options, const Simulation& simulation, Report& report) {
  const RealtimeOptions& realtime = options.realtime;
  report["subject"] = fmt::format("{} with {}, preset {}", Path(options.scene.scene).filename().string(),
                                  realtime.method, realtime.preset);
  report["command"] = options.command_line;
  report["method"] = realtime.method;
  report["preset"] = realtime.preset;
  report["frames"] = realtime.schedule.frames;
  report["seed"] = options.scene.seed;
  report["changed_settings"] = Report::object();
  const megalights::Settings& settings = realtime.settings;
  for (const megalights::SettingInfo& info : megalights::setting_table()) {
    const double value = std::stod(fmt::format("{:.7g}", info.value_in(settings)));
    report["settings"][info.name] = value;
    if (info.value_in(settings) != info.value_in(megalights::preset(realtime.preset)))
      report["changed_settings"][info.name] = value;
  }
  for (const StageTime& time : simulation.stage_times) report["stage_ms"][time.stage] = time.milliseconds;
  report["per_pixel"] = simulation.costs.per_pixel;
}

ExitStatus run(Options options) {
  options.realtime.resolve();
  options.gates.check_syntax();
  const Path folder = options.folder;
  const Path reference_file = folder / "reference.exr";
  const Path realtime_file = folder / "realtime.exr";
  const Path json_file = folder / "report.json";
  const Path page_file = folder / "report.html";
  Workspace workspace(options.scene, {reference_file, realtime_file, json_file, page_file}, true,
                      options.realtime.natural_end_s());
  const double ev100 = workspace.ev100();

  const Render truth = render_reference(workspace, {.direct = true, .budget = {.target_error = options.target_error}});
  Comparator comparator(truth.image);
  const Simulation simulation =
      run_realtime(workspace, options.realtime, [&](const Image& run) { comparator.add_run(run); });
  const Comparison comparison =
      comparator.judge(workspace.device(), simulation.image, simulation.run_means, DynamicRange::kHigh);
  if (mean_luminance(truth.image) == 0)
    workspace.warn("no direct light reaches what the camera sees, so both images are black");

  Report report = make_report(comparison, workspace.scene().size);
  describe_run(options, simulation, report);
  report["ev100"] = ev100;
  report["at"] = workspace.time_s();
  report["device"] = workspace.device().name();
  report["scene_hash"] = truth.image.header.at("scene_hash");
  report["warnings"] = workspace.warnings();

  const std::string page = report_page(report, truth.image, simulation.image, comparison.errors, ev100);
  std::filesystem::create_directories(folder);
  write_exr(reference_file, truth.image);
  write_exr(realtime_file, simulation.image);
  write_file(json_file, report_text(report));
  write_file(page_file, page);
  fmt::print("{}Report: {}\n", report_summary(report), page_file.string());
  return options.gates.judge(report);
}

}  // namespace

Action define_study(const Command& command) {
  const auto options = std::make_shared<Options>(Options{.command_line = command.command_line()});
  options->scene.define(command);
  command.required("-o,--output", options->folder,
                   "A folder for report.html, report.json, reference.exr and realtime.exr");
  options->realtime.define(command);
  command.number("--target-error", options->target_error, 1e-6, 1, "The reference's RMS relative standard error");
  options->gates.define(command);
  command.examples(
      "  lightproof study scene.json -o out\n"
      "  lightproof study scene.json -o out --size 480x270 --preset ue5.7\n"
      "  lightproof study scene.json -o out --set r.MegaLights.DownsampleMode=0");
  return [options] { return run(*options); };
}

}  // namespace lightproof
