#include "analysis/sweep.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "api/condition.h"
#include "api/forecast.h"
#include "api/limits.h"
#include "api/output_folder.h"
#include "api/outputs.h"
#include "api/stored_points.h"
#include "api/values.h"
#include "core/error.h"
#include "report/page.h"
#include "report/sweep_report.h"

namespace lightproof::internal {
namespace {

constexpr int kMostGridPoints = 1000;
constexpr int kDefaultSearchPoints = 24;

std::vector<std::string> names_of(std::span<const OutcomeFigure> figures) {
  std::vector<std::string> names;
  for (const OutcomeFigure& figure : figures) names.push_back(figure.name);
  return names;
}

SweepAxis parse_axis(const std::string& text, const ChosenMethod& method) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw InputError(fmt::format("a setting to vary must be NAME=A,B,C, not \"{}\"", text), "vary");
  const std::string name = boost::trim_copy(text.substr(0, equals));
  const SettingInfo* info = &method.settings.at(name);
  if (info == &method.settings.at("r.ScreenPercentage"))
    throw InputError("r.ScreenPercentage changes the truth's size, so each value takes a sweep of its own");
  if (std::ranges::count(settings_of(*method.info), info) == 0)
    throw InputError(fmt::format("{} has no effect on {}", info->name, method.info->name), "vary");
  std::vector<std::string> words;
  std::set<double> values;
  for (const std::string& word : boost::split(words, text.substr(equals + 1), boost::is_any_of(",")))
    values.insert(parse_value(*info, boost::trim_copy(word)));
  return {info->name, {values.begin(), values.end()}, method.settings[*info]};
}

CostLimit parse_limit(const std::string& text) {
  const Condition condition = Condition::parse(text, "budget", "rays<0.5");
  check_choice("budget", "cost", condition.figure, names_of(cost_figures()));
  if (condition.above)
    throw InputError(fmt::format("a budget is an upper limit, as in 'rays<0.5', not \"{}\"", text), "budget");
  return {find_figure(condition.figure), condition.limit};
}

SweepPlan make_plan(const SweepOptions& options, const ChosenMethod& method) {
  check_target_error(options.target_error);
  check_range("search", options.search, 1, kMostGridPoints);
  check_choice("minimise", "error", options.minimise, list_objectives());
  SweepPlan plan{.objective = find_figure(options.minimise),
                 .most_points = options.search.value_or(options.vary.empty() ? kDefaultSearchPoints : kMostGridPoints)};
  for (const std::string& text : options.vary.empty() ? method.info->usual_axes : options.vary) {
    SweepAxis axis = parse_axis(text, method);
    if (std::ranges::count(plan.axes, axis.setting, &SweepAxis::setting) > 0)
      throw InputError(axis.setting + " is varied twice");
    plan.axes.push_back(std::move(axis));
  }
  if (plan.axes.empty())
    throw InputError(method.info->name + " has no usual settings to sweep; say which to vary", "vary");
  if (!options.vary.empty() && !options.search && plan.grid_size() > kMostGridPoints) {
    throw InputError(fmt::format("that grid has {:g} points, and the limit is {}; a search would try only some of them",
                                 plan.grid_size(), kMostGridPoints),
                     "search");
  }
  for (const std::string& text : options.budget) plan.budget.push_back(parse_limit(text));
  if (options.runs < 2) throw InputError("a sweep takes 2 or more runs, to tell bias from noise", "runs");
  if (options.shard && !method.info->is_built_in)
    throw InputError("a program's own method cannot be swept in shards", "shard");
  if (options.shard && options.folder.empty())
    throw InputError("a shard needs a folder to store its points in", "shard");
  if (options.shard && options.shard->count > 1 && plan.grid_size() > plan.most_points)
    throw InputError("a shard needs a whole grid, since a search picks each point by those before it", "vary");
  return plan;
}

std::string left_out(const Report& point) {
  return fmt::format("{} is left out: {}", point["settings"].get<std::string>(), point["reason"].get<std::string>());
}

class SweepJob {
 public:
  SweepJob(const lightproof::Scene& scene, const SweepOptions& options, const Messenger& messenger);
  Findings run();

 private:
  StoredPoints points_of(Shot& shot) const;
  // Returns nothing for a point that cannot be run.
  std::optional<Outcome> measure(const std::vector<double>& values);
  Report report_on(std::span<const SweepPoint> points);

  const SweepOptions* options_;
  const Messenger* messenger_;
  RealtimePlan realtime_;
  SweepPlan plan_;
  Shard shard_;
  std::vector<Shot> shots_;
  std::unique_ptr<OutputFolder> folder_;
  std::vector<StoredPoints> stored_;  // Each shot has its own.
  int point_count_ = 0;
  std::map<std::vector<double>, std::vector<Outcome>> in_shots_;
  Report refused_ = Report::array();
};

constexpr const char* kTruthFile = "sweep-work/truth.exr";

SweepJob::SweepJob(const lightproof::Scene& scene, const SweepOptions& options, const Messenger& messenger)
    : options_(&options),
      messenger_(&messenger),
      realtime_(scene, options.realtime, options.runs, messenger),
      plan_(make_plan(options, realtime_.method())),
      shard_(checked_shard(options.shard.value_or(Share()))),
      shots_(choose_shots(scene, realtime_, options.shots, messenger)) {
  if (options.folder.empty()) return;
  std::vector<Path> names{"sweep.html", "sweep.json", "sweep.csv", "best.ini"};
  for (const Shot& shot : shots_) names.push_back(shot.folder / kTruthFile);
  check_outputs_within(options.folder, names, realtime_.inputs);
  folder_ = std::make_unique<OutputFolder>(options.folder, "sweep", names, options.shard.has_value());
}

StoredPoints SweepJob::points_of(Shot& shot) const {
  const ChosenMethod& method = realtime_.method();
  const RealtimeJob job = shot.job(method);
  const Schedule& schedule = job.experiment().schedule;
  const Workspace& workspace = shot.workspace();
  // Nothing tells when a program's own method has changed, so its points are never reused.
  return {folder_ && method.info->is_built_in ? options_->folder / shot.folder / "sweep-work" : Path(),
          fmt::format("{} {} {} {} {} {} {} {} {} {} {}", shot.stored_truth().recipe(), workspace.scene().source_hash,
                      hash_files(workspace.scene().files), workspace.device().name(), method.info->name,
                      schedule.frames, schedule.runs, schedule.end_time_s, schedule.frames_per_second,
                      job.experiment().overview_stride, fmt::join(method.changes_from_defaults(), " ")),
          *messenger_};
}

std::optional<Outcome> SweepJob::measure(const std::vector<double>& values) {
  const int index = point_count_++;
  if (!shard_.has(index)) return Outcome{};
  Change change;
  for (size_t axis = 0; axis < values.size(); ++axis)
    change.assignments.push_back(fmt::format("{}={}", plan_.axes[axis].setting, values[axis]));
  const std::string settings = fmt::to_string(fmt::join(change.assignments, " "));
  std::vector<Outcome>& outcomes = in_shots_[values];
  const auto shot_count = static_cast<double>(shots_.size());
  const Progress progress = [&, report = messenger_->progress()](std::string_view, double part) {
    report("Sweeping", (index + (static_cast<double>(outcomes.size()) + part) / shot_count) / plan_.point_count());
  };
  try {
    for (Shot& shot : shots_) {
      outcomes.push_back(stored_[outcomes.size()].outcome(settings, [&] {
        Outcome outcome =
            run_trial(shot.job(realtime_.method()).experiment(), shot.truths(), change, options_->runs, progress);
        outcome.picture = {};
        return outcome;
      }));
      shot.make_way();
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& failure) {
    // A point may exceed a method's limit or the device's memory, and is then left out. The first point must run,
    // since it has the user's own settings and the others are compared with it.
    if (index == 0) throw;
    refused_.push_back({{"settings", settings}, {"reason", failure.what()}});
    messenger_->warn(left_out(refused_.back()));
    return {};
  }
  return worst_of(outcomes);
}

Report SweepJob::report_on(std::span<const SweepPoint> points) {
  Report report = make_sweep_report(plan_, points, realtime_.method().changes_from_defaults());
  const Int2 size = shots_.front().truths().own->image.size();
  report.update({{"size", {size.x, size.y}}, {"refused", refused_}, {"runs", options_->runs}});
  shots_.front().job(realtime_.method()).describe("sweep", report);
  for (const Report& point : refused_) report["warnings"].push_back(left_out(point));
  if (shots_.front().is_sampled()) report["sample"]["share"] = to_report(options_->shots.sample);
  if (shots_.front().folder.empty()) return report;
  report["subject"] = fmt::format("{} in {} shots, with {}", shots_.front().workspace().scene().name, shots_.size(),
                                  realtime_.method().label);
  for (size_t i = 0; i < shots_.size(); ++i) {
    const auto at = [&](size_t point) { return to_report(in_shots_.at(points[point].values)[i]); };
    Report shot{{"name", shots_[i].name}, {"folder", shots_[i].folder.generic_string()}};
    shot.update(at(0));
    shot["best"] = report["best"].is_null() ? Report() : at(report["best"]);
    report["shots"].push_back(shot);
  }
  return report;
}

Findings SweepJob::run() {
  const bool is_direct = realtime_.method().info->answers_for == LightKind::kDirect;
  const TruthRequest request{kTruthFile, options_->target_error.value_or(is_direct ? 0.01 : kDefaultIndirectError),
                             false, options_->shots.sample};
  const Workload workload{0, plan_.point_count() / shard_.count, static_cast<double>(options_->runs)};
  if (!request.sampled_area) forecast(shots_, realtime_, workload, workload, request.target_error);
  const std::vector<std::string> warnings = find_truths(shots_, folder_.get(), request);
  for (Shot& shot : shots_) {
    shot.stored_truth().wait_until_stored();
    stored_.push_back(points_of(shot));
    shot.make_way();
  }
  const std::vector<SweepPoint> points = run_sweep(plan_, std::bind_front(&SweepJob::measure, this));
  if (const int reused = stored_.back().reused_count(); reused > 0)
    messenger_->tell(fmt::format("Points reused: {} of {}", reused, point_count_));
  if (options_->shard) return {};

  Report report = report_on(points);
  for (const std::string& warning : warnings) report["warnings"].push_back(warning);
  std::vector<std::string> lines;
  Findings findings =
      to_findings(report, boost::split(lines, boost::trim_right_copy(sweep_summary(report)), boost::is_any_of("\n")));
  if (!folder_) return findings;
  folder_->write_text("sweep.csv", sweep_csv(report));
  folder_->write_text("best.ini", sweep_ini(report));
  folder_->write_text("sweep.json", report_text(report));
  folder_->write_text("sweep.html", sweep_page(report));
  findings.page = options_->folder / "sweep.html";
  return findings;
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

std::vector<std::string> list_objectives() { return internal::names_of(internal::error_figures()); }

Findings sweep(const Scene& scene, const SweepOptions& options, const Context& context) {
  const internal::Messenger messenger = internal::Messenger(context).without_repeats();
  return internal::SweepJob(scene, options, messenger).run();
}

}  // namespace lightproof
