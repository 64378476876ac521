#include "analysis/study.h"

#include <fmt/format.h>
#include <tbb/parallel_invoke.h>

#include "cli/checkpoints.h"
#include "cli/console.h"
#include "cli/gates.h"
#include "cli/output_folder.h"
#include "cli/realtime_job.h"
#include "cli/regions.h"
#include "cli/render_header.h"
#include "cli/stored_truth.h"
#include "io/image_file.h"
#include "report/page.h"
#include "report/side_by_side.h"
#include "report/study_report.h"
#include "report/verdict.h"

namespace lightproof {
namespace {

struct StudyOptions {
  SceneOptions scene;
  RealtimeOptions realtime{.schedule = {.runs = 16}};
  std::optional<double> target_error;
  int most_advice = 4;
  RegionOptions regions;
  Gates gates;
  std::string folder;
  std::string command_line;
};

// The comparison's maps, and the ledger's.
Image analysis_image(const Study& study) {
  Image image = study.comparison.maps;
  image.header = study.simulation.image.header;
  for (const LedgerEntry& entry : study.ledger.entries) {
    if (!entry.map.empty()) image.set_channel("ledger_" + entry.cause.name + ".Y", entry.map);
  }
  return image;
}

// Within the study's own: none for a single method, and else its name, with a number if that is taken.
std::vector<std::string> subfolders_of(const std::vector<ChosenMethod>& methods) {
  std::vector<std::string> folders;
  std::map<std::string, int> uses;
  for (const ChosenMethod& method : methods) {
    const int use = ++uses[method.info->name];
    folders.push_back(methods.size() == 1 ? "" : method.info->name + (use > 1 ? fmt::format("-{}", use) : ""));
  }
  return folders;
}

void write_study(OutputFolder& folder, const Path& subfolder, const Study& study, const Report& report,
                 const Image& truth, Workspace& workspace) {
  const double ev100 = workspace.ev100();
  std::string page;
  tbb::parallel_invoke(
      [&] { page = report_page(report, {truth, study.simulation.image, study.comparison.maps, ev100, &study.ledger}); },
      [&] {
        folder.write(subfolder / "realtime.exr", [&](const Path& path) { write_exr(path, study.simulation.image); });
      },
      [&] {
        folder.write(subfolder / "analysis.exr", [&](const Path& path) { write_exr(path, analysis_image(study)); });
      },
      [&] { folder.write_text(subfolder / "lights.csv", lights_csv(study, workspace.scene())); });
  folder.write_text(subfolder / "report.json", report_text(report));
  folder.write_text(subfolder / "report.html", page);
}

// Which causes a ledger has depends on the scene, so this makes each method once.
std::vector<std::string> ledger_causes(Workspace& workspace, const RealtimeOptions& options) {
  std::set<std::string> names{"residual"};
  for (const ChosenMethod& method : options.chosen) {
    for (const Cause& cause : RealtimeJob(workspace, options, method).experiment().make_method({})->causes())
      names.insert(cause.name);
  }
  return {names.begin(), names.end()};
}

ExitStatus run(StudyOptions options) {
  options.realtime.resolve(options.scene, true);
  const std::vector<ChosenMethod>& methods = options.realtime.chosen;
  const Path path = options.folder;
  const std::vector<std::string> subfolders = subfolders_of(methods);
  std::vector<Path> names{"reference.exr", checkpoint_beside("reference.exr"), "report.json", "report.html"};
  for (const Path subfolder : subfolders) {
    for (const char* name : {"realtime.exr", "analysis.exr", "lights.csv", "report.json", "report.html"})
      names.push_back(subfolder / name);
  }
  std::set<Path> inputs = options.regions.files();
  inputs.insert(options.realtime.cvars_files.begin(), options.realtime.cvars_files.end());
  Workspace workspace(options.scene, outputs_within(path, names, inputs), true,
                      options.realtime.schedule.natural_end_s());
  if (!options.gates.empty())
    options.gates.check(
        {options.regions.names(), ledger_causes(workspace, options.realtime), options.realtime.schedule.runs});
  const StudyPlan plan{options.regions.resolve(workspace.shown_size(), workspace.scene().size), workspace.ev100(),
                       workspace.typical_luminance(), options.most_advice};

  OutputFolder folder(path, "study", names);
  const LightKind light = methods.front().info->answers_for;
  StoredTruth stored(
      workspace, folder, "reference.exr", light,
      options.target_error.value_or(light == LightKind::kDirect ? kDefaultTargetError : kDefaultIndirectError), true);
  const Render& truth = stored.render();

  std::vector<Report> reports;
  SideBySide all(truth.image, plan.ev100);
  for (size_t i = 0; i < methods.size(); ++i) {
    RealtimeJob job(workspace, options.realtime, methods[i]);
    Study study = run_study(job.experiment(), truth, plan);
    job.stamp(options.realtime.schedule.frames - 1, study.simulation.image);
    job.tell_how_it_went(study.simulation);
    Report& report = reports.emplace_back(make_report(study.comparison, workspace.scene().size));
    add_study(study, workspace.scene(), report);
    job.describe(options.command_line, report);
    report["reference_doubts"] = names_of_doubts(truth.image);
    add_verdict(report);
    stored.wait_until_stored();
    write_study(folder, subfolders[i], study, report, truth.image, workspace);
    if (methods.size() > 1) all.add(methods[i].label, subfolders[i], report, study);
  }
  if (methods.size() > 1) {
    const Report report = all.report(Path(options.scene.scene).filename().string());
    folder.write_text("report.json", report_text(report));
    folder.write_text("report.html", side_by_side_page(report, all.pictures()));
    print_lines(side_by_side_summary(report));
  } else {
    print_lines(report_summary(reports.front()));
  }
  folder.remove_outdated();
  fmt::print("Report: {}\n", (path / "report.html").string());
  return options.gates.judge(reports);
}

}  // namespace

Action define_study(const Command& command) {
  const auto options = std::make_shared<StudyOptions>(StudyOptions{.command_line = command.command_line()});
  options->scene.define(command);
  command.required("-o,--output", options->folder, "A folder for report.html, report.json, lights.csv and three EXRs");
  options->realtime.define(command);
  command.number("--target-error", options->target_error, 1e-6, 1,
                 fmt::format("The reference's RMS relative standard error. Default: {}, or {} for indirect light",
                             kDefaultTargetError, kDefaultIndirectError));
  command.number("--advice", options->most_advice, 0, 100, "The most pieces of advice to try out");
  options->regions.define(command);
  options->gates.define(command);
  command.examples(
      "  lightproof study scene.json -o out\n"
      "  lightproof study scene.json -o out --size 480x270 --preset ue5.7\n"
      "  lightproof study scene.json -o out --method megalights --method restir --method "
      "clustered:DefaultShadowMethod=1\n"
      "  lightproof study scene.json -o out --cvars DefaultEngine.ini --fail-if 'ledger.weight_cap<-0.02'");
  return [options] { return run(*options); };
}

}  // namespace lightproof
