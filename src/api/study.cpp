#include "analysis/study.h"

#include <fmt/format.h>

#include "api/advising.h"
#include "api/forecast.h"
#include "api/gates.h"
#include "api/limits.h"
#include "api/regions.h"
#include "api/render_header.h"
#include "api/study_outputs.h"
#include "api/values.h"
#include "report/illustrations.h"
#include "report/page.h"
#include "report/shots_report.h"
#include "report/side_by_side.h"
#include "report/study_report.h"
#include "report/verdict.h"

namespace lightproof::internal {
namespace {

// A sample's error lies mostly in which windows it has, so it spends its work on more of them and on fewer runs.
int runs_of(const StudyOptions& options, bool is_sampled) { return options.runs.value_or(is_sampled ? 4 : 16); }

Workload workload_of(const StudyOptions& options, bool is_sampled) {
  // The advice that holds is tried once more, together.
  return {static_cast<double>(runs_of(options, is_sampled)),
          options.most_advice > 0 ? min(options.most_advice, 4) + 1.0 : 0,
          static_cast<double>(advice_runs(is_sampled))};
}

// Returns each method's folder within the study's. A single method needs none. Otherwise the folder has the method's
// name, with a number if that name is taken.
std::vector<Path> folders_of(const std::vector<ChosenMethod>& methods) {
  std::vector<Path> folders;
  std::map<std::string, int> uses;
  for (const ChosenMethod& method : methods) {
    const int use = ++uses[method.info->name];
    folders.emplace_back(methods.size() == 1 ? "" : method.info->name + (use > 1 ? fmt::format("-{}", use) : ""));
  }
  return folders;
}

Path part_folder(const Path& of_method, const Shot& shot) {
  return shot.folder.empty() ? of_method : of_method / shot.folder;
}

// A ledger's causes depend on the scene, so each method is made once to ask for them.
std::vector<std::string> ledger_causes(Shot& shot, const RealtimePlan& plan) {
  std::set<std::string> names{"residual"};
  for (const ChosenMethod& method : plan.chosen) {
    for (const Cause& cause : shot.job(method).experiment().make_method({})->causes()) names.insert(cause.name);
  }
  return {names.begin(), names.end()};
}

// A study has several shots or several methods, or one of each. Each of those parts has a report of its own.
class StudyJob {
 public:
  StudyJob(const lightproof::Scene& scene, const StudyOptions& options, const Messenger& messenger);
  Findings run();

 private:
  void study_method(const ChosenMethod& method, const Path& folder);
  // Returns the study, and starts its report and its pictures.
  Study study_shot(Shot& shot, const ChosenMethod& method, const Path& part, Report& report, Report& pictures);
  void write_part(Shot& shot, const ChosenMethod& method, const Study& study, const Path& part, Report pictures,
                  Report& report);
  Findings sum_up(const std::vector<std::string>& warnings);

  const Scene* scene_;
  const StudyOptions* options_;
  std::optional<double> sample_;
  RealtimePlan plan_;
  std::vector<Shot> shots_;
  std::vector<Region> regions_;
  std::vector<Path> method_folders_;
  std::unique_ptr<StudyOutputs> outputs_;
  std::vector<Report> reports_;
  std::unique_ptr<SideBySide> side_by_side_;
  Report shot_pictures_;
};

StudyJob::StudyJob(const lightproof::Scene& scene, const StudyOptions& options, const Messenger& messenger)
    : scene_(scene.data().get()),
      options_(&options),
      sample_(options.shots.sample == 1.0 ? std::nullopt : options.shots.sample),
      plan_(scene, options.realtime, runs_of(options, sample_.has_value()), messenger, options.other_methods),
      shots_(choose_shots(scene, plan_, options.shots, messenger)),
      method_folders_(folders_of(plan_.chosen)) {
  if (shots_.size() > 1 && plan_.chosen.size() > 1)
    throw InputError("several methods are set side by side in only one shot at a time", "method");
  if (sample_ && !options.regions.empty())
    throw InputError("a sample has too few windows for a region's figures; take a crop of the region instead", "crop");
  add_masks_to(plan_.inputs, options.regions);
  regions_ = resolve_regions(options.regions, scene_->size, plan_.setup.viewport);
  if (!options.fail_if.empty())
    check_gates(options.fail_if,
                {names_of_regions(options.regions), ledger_causes(shots_.front(), plan_), plan_.schedule.runs});
  outputs_ =
      std::make_unique<StudyOutputs>(options.folder, shots_, method_folders_, options.most_advice > 0, plan_.inputs);
}

Findings StudyJob::run() {
  const bool is_direct = plan_.method().info->answers_for == LightKind::kDirect;
  TruthRequest request{"reference.exr",
                       options_->target_error.value_or(is_direct ? kDefaultTargetError : kDefaultIndirectError), true};
  const Workload whole = workload_of(*options_, false);
  const Workload sampled = workload_of(*options_, true);
  if (sample_) request.sampled_area = sampled_area(*sample_, whole, sampled);
  if (!options_->shots.sample) forecast(shots_, plan_, whole, sampled, request.target_error);
  const std::vector<std::string> warnings = find_truths(shots_, outputs_->folder(), request);

  if (plan_.chosen.size() > 1)
    side_by_side_ = std::make_unique<SideBySide>(shots_.front().pictured_truth(), shots_.front().workspace().ev100());
  for (size_t i = 0; i < plan_.chosen.size(); ++i) study_method(plan_.chosen[i], method_folders_[i]);
  Findings findings = sum_up(warnings);
  outputs_->finish(shots_, findings);
  for (const Report& own : reports_) findings.methods.push_back(Value::parse(report_text(own)));
  judge_gates(options_->fail_if, reports_, findings);
  return findings;
}

Study StudyJob::study_shot(Shot& shot, const ChosenMethod& method, const Path& part, Report& report, Report& pictures) {
  RealtimeJob job = shot.job(method);
  const Experiment& experiment = job.experiment();
  const Image& truth = shot.truths().own->image;
  const double typical_luminance = shot.workspace().typical_luminance();
  Study study = run_study(experiment, shot.truths(), {regions_, typical_luminance, options_->most_advice > 0});
  job.stamp(experiment.schedule.frames - 1, study.simulation.image);
  job.tell_how_it_went(study.simulation);
  if (method.info->models_an_engine) {
    // Advice may turn out to have nothing to try, so only half of its work is counted on.
    const double runs = (workload_of(*options_, false).all_runs() + runs_of(*options_, false)) / 2;
    study.model_range = measure_model_range(experiment, method.guesses(), study.ledger, typical_luminance,
                                            sample_.value_or(1) * runs * experiment.schedule.frames);
  }
  report = make_report(study.comparison, truth.size());
  for (const Doubt& doubt : doubts_of(truth)) shot.workspace().warn(doubt.warning);
  job.describe("study", report);
  report["reference_doubts"] = names_of_doubts(truth);
  if (shot.is_sampled()) report["sample"]["share"] = to_report(sample_);
  if (!shot.folder.empty())
    report.update({{"shot", shot.name},
                   {"folder", shot.folder.generic_string()},
                   {"subject", fmt::format("{} from \"{}\" with {}", scene_->name, shot.name, method.label)}});
  pictures = outputs_->store_images(part, shot, study);
  return study;
}

void StudyJob::study_method(const ChosenMethod& method, const Path& folder) {
  std::vector<Study> studies;
  std::vector<Report> reports(shots_.size());
  std::vector<Report> pictures(shots_.size());
  for (size_t i = 0; i < shots_.size(); ++i) {
    studies.push_back(study_shot(shots_[i], method, part_folder(folder, shots_[i]), reports[i], pictures[i]));
    if (side_by_side_ == nullptr) studies.back().drop_images();
    shots_[i].make_way();
  }

  std::vector<std::string> warnings;
  std::vector<std::string> files;
  if (options_->most_advice > 0) {
    warnings = advise(shots_, method, options_->most_advice, studies);
    const std::optional<Advice>& fixes = studies.front().fixes;
    files =
        outputs_->store_fixes(folder, fixes && fixes->is_accepted ? fixes->proposal.change : Change(), method, *scene_);
  }
  for (size_t i = 0; i < shots_.size(); ++i) {
    Report& report = reports[i];
    for (const std::string& warning : warnings) {
      shots_[i].workspace().messenger().warn(warning);
      report["warnings"].push_back(warning);
    }
    add_study(studies[i], *scene_, report);
    if (studies[i].fixes) report["fixes"]["files"] = files;
    add_verdict(report);
    write_part(shots_[i], method, studies[i], part_folder(folder, shots_[i]), std::move(pictures[i]), report);
    shots_[i].make_way();
    reports_.push_back(std::move(report));
  }
}

void StudyJob::write_part(Shot& shot, const ChosenMethod& method, const Study& study, const Path& part, Report pictures,
                          Report& report) {
  if (side_by_side_ != nullptr) side_by_side_->add(method.label, part.generic_string(), report, study);
  if (outputs_->folder() == nullptr) {
    report["all_lights"] = all_lights(study, *scene_);
    return;
  }
  outputs_->folder()->write_text(part / "lights.csv", lights_csv(study, *scene_));
  const RealtimeJob job = shot.job(method);
  const Experiment& experiment = job.experiment();
  if (!shot.folder.empty())
    shot_pictures_[shot.folder.generic_string()] = shot_pictures(study, shot.pictured_truth(), experiment.ev100);
  const ViewportScope pictured(experiment, shot.workspace().viewport().coarser(max(experiment.overview_stride, 1)));
  pictures.update(illustrate(experiment, study));
  outputs_->store_report(part, report, [&] { return report_page(report, pictures); });
}

Findings StudyJob::sum_up(const std::vector<std::string>& warnings) {
  if (side_by_side_ != nullptr) {
    const Report report = side_by_side_->report(name_of_shot(shots_.front().workspace()));
    outputs_->store_report("", report, [&] { return side_by_side_page(report, side_by_side_->pictures()); });
    return to_findings(report, side_by_side_summary(report));
  }
  if (shots_.front().folder.empty()) return to_findings(reports_.front(), report_summary(reports_.front()));
  const Report report = make_shots_report(
      reports_, fmt::format("{} in {} shots, with {}", scene_->name, shots_.size(), plan_.method().label), warnings);
  outputs_->store_report("", report, [&] { return shots_page(report, shot_pictures_); });
  return to_findings(report, shots_summary(report));
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

Findings study(const Scene& scene, const StudyOptions& options, const Context& context) {
  internal::check_target_error(options.target_error);
  internal::check_range("most_advice", options.most_advice, 0, 100);
  const internal::Messenger messenger = internal::Messenger(context).without_repeats();
  return internal::StudyJob(scene, options, messenger).run();
}

}  // namespace lightproof
