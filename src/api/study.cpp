#include "analysis/study.h"

#include <fmt/format.h>
#include <tbb/parallel_invoke.h>

#include "api/checkpoints.h"
#include "api/gates.h"
#include "api/limits.h"
#include "api/output_folder.h"
#include "api/outputs.h"
#include "api/realtime_job.h"
#include "api/regions.h"
#include "api/render_header.h"
#include "api/stored_truth.h"
#include "api/values.h"
#include "io/images/image_file.h"
#include "report/page.h"
#include "report/side_by_side.h"
#include "report/study_report.h"
#include "report/verdict.h"

namespace lightproof::internal {
namespace {

// Returns one image that holds the comparison's maps and the ledger's.
Image analysis_image(const Study& study) {
  Image image = study.comparison.maps;
  image.header = study.simulation.image.header;
  for (const LedgerEntry& entry : study.ledger.entries) {
    if (!entry.map.empty()) image.set_channel("ledger_" + entry.cause.name + ".Y", entry.map);
  }
  return image;
}

// Returns each method's folder within the study's. A single method needs none. Otherwise the folder has the method's
// name, with a number if that name is taken.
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
      [&] {
        page = report_page(report,
                           page_pictures({truth, study.simulation.image, study.comparison.maps, ev100, &study.ledger}));
      },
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

// A ledger's causes depend on the scene, so each method is made once to ask for them.
std::vector<std::string> ledger_causes(Workspace& workspace, const RealtimePlan& plan) {
  std::set<std::string> names{"residual"};
  for (const ChosenMethod& method : plan.chosen) {
    for (const Cause& cause : RealtimeJob(workspace, plan, method).experiment().make_method({})->causes())
      names.insert(cause.name);
  }
  return {names.begin(), names.end()};
}

std::vector<Path> names_of_outputs(const std::vector<std::string>& subfolders) {
  std::vector<Path> names{"reference.exr", checkpoint_beside("reference.exr"), "report.json", "report.html"};
  for (const Path subfolder : subfolders) {
    for (const char* name : {"realtime.exr", "analysis.exr", "lights.csv", "report.json", "report.html"})
      names.push_back(subfolder / name);
  }
  return names;
}

Report report_on(Study& study, const Image& truth, RealtimeJob& job, const Scene& scene) {
  job.stamp(job.experiment().schedule.frames - 1, study.simulation.image);
  job.tell_how_it_went(study.simulation);
  Report report = make_report(study.comparison, truth.size());
  add_study(study, scene, report);
  job.describe("study", report);
  report["reference_doubts"] = names_of_doubts(truth);
  add_verdict(report);
  return report;
}

Findings study_methods(const lightproof::Scene& scene, const StudyOptions& options, const Messenger& messenger) {
  check_target_error(options.target_error);
  check_range("most_advice", options.most_advice, 0, 100);
  RealtimePlan realtime(scene, options.realtime, options.runs, messenger, options.other_methods);
  const std::vector<ChosenMethod>& methods = realtime.chosen;
  const std::vector<std::string> subfolders = subfolders_of(methods);
  add_masks_to(realtime.inputs, options.regions);
  if (!options.folder.empty()) check_outputs_within(options.folder, names_of_outputs(subfolders), realtime.inputs);
  Workspace workspace(scene, realtime.setup, messenger);
  if (!options.fail_if.empty())
    check_gates(options.fail_if, {names_of_regions(options.regions), ledger_causes(workspace, realtime), options.runs});
  const StudyPlan plan{resolve_regions(options.regions, scene.data()->size, workspace.viewport()), workspace.ev100(),
                       workspace.typical_luminance(), options.most_advice};

  const std::unique_ptr<OutputFolder> folder =
      options.folder.empty() ? nullptr
                             : std::make_unique<OutputFolder>(options.folder, "study", names_of_outputs(subfolders));
  const LightKind light = methods.front().info->answers_for;
  StoredTruth stored(
      workspace, folder.get(), "reference.exr", light,
      options.target_error.value_or(light == LightKind::kDirect ? kDefaultTargetError : kDefaultIndirectError), true);
  const Render& truth = stored.render();

  std::vector<Report> reports;
  std::map<std::string, lightproof::Image> images;
  SideBySide all(truth.image, plan.ev100);
  for (size_t i = 0; i < methods.size(); ++i) {
    RealtimeJob job(workspace, realtime, methods[i]);
    Study study = run_study(job.experiment(), truth, plan);
    Report& report = reports.emplace_back(report_on(study, truth.image, job, workspace.scene()));
    if (methods.size() > 1) all.add(methods[i].label, subfolders[i], report, study);
    stored.wait_until_stored();
    if (folder) {
      write_study(*folder, subfolders[i], study, report, truth.image, workspace);
    } else {
      report["all_lights"] = all_lights(study, workspace.scene());
      images.emplace((Path(subfolders[i]) / "analysis.exr").generic_string(), analysis_image(study));
      images.emplace((Path(subfolders[i]) / "realtime.exr").generic_string(), std::move(study.simulation.image));
    }
  }

  const Report report = methods.size() > 1 ? all.report(name_of_shot(workspace)) : reports.front();
  Findings findings = to_findings(report, methods.size() > 1 ? side_by_side_summary(report) : report_summary(report));
  if (folder && methods.size() > 1) {
    folder->write_text("report.json", report_text(report));
    folder->write_text("report.html", side_by_side_page(report, all.pictures()));
  }
  if (folder) {
    folder->remove_outdated();
    findings.page = options.folder / "report.html";
  } else {
    images.emplace("reference.exr", truth.image);
  }
  for (const Report& own : reports) findings.methods.push_back(Value::parse(report_text(own)));
  findings.images = std::move(images);
  judge_gates(options.fail_if, reports, findings);
  return findings;
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

Findings study(const Scene& scene, const StudyOptions& options, const Context& context) {
  return internal::study_methods(scene, options, internal::Messenger(context));
}

}  // namespace lightproof
