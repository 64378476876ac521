#include "analysis/sweep.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "api/condition.h"
#include "api/limits.h"
#include "api/output_folder.h"
#include "api/outputs.h"
#include "api/realtime_job.h"
#include "api/render_header.h"
#include "api/stored_points.h"
#include "api/stored_truth.h"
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

// Each point that cannot be run is added to `refused`.
std::vector<SweepPoint> measure_points(const SweepPlan& plan, Shard shard, const Experiment& experiment,
                                       const Image& truth, StoredPoints& measured, Workspace& workspace,
                                       Report& refused) {
  int count = 0;
  const double total = min(plan.grid_size() + 1, static_cast<double>(plan.most_points));
  std::vector<SweepPoint> points = run_sweep(plan, [&](const std::vector<double>& values) -> std::optional<Outcome> {
    const int index = count++;
    if (!shard.has(index)) return Outcome{};
    std::vector<std::string> assignments(values.size());
    for (size_t axis = 0; axis < values.size(); ++axis)
      assignments[axis] = fmt::format("{}={}", plan.axes[axis].setting, values[axis]);
    const std::string settings = fmt::to_string(fmt::join(assignments, " "));
    return measured.outcome(settings, [&]() -> std::optional<Outcome> {
      try {
        return run_trial(experiment, truth, assignments, experiment.schedule.runs, [&](std::string_view, double part) {
          experiment.progress("Sweeping", (index + part) / total);
        });
      } catch (const Cancelled&) {
        throw;
      } catch (const std::exception& failure) {
        // A point may exceed a method's limit or the device's memory, and is then left out. The first point must run,
        // since it has the user's own settings and the others are compared with it.
        if (index == 0) throw;
        refused.push_back({{"settings", settings}, {"reason", failure.what()}});
        workspace.warn(fmt::format("{} is left out: {}", settings, failure.what()));
        return {};
      }
    });
  });
  if (measured.reused_count() > 0)
    workspace.messenger().tell(fmt::format("Points reused: {} of {}", measured.reused_count(), count));
  return points;
}

Findings sweep_settings(const lightproof::Scene& scene, const SweepOptions& options, const Messenger& messenger) {
  const RealtimePlan realtime(scene, options.realtime, options.runs, messenger);
  const ChosenMethod& method = realtime.method();
  const SweepPlan plan = make_plan(options, method);
  const Shard shard = checked_shard(options.shard.value_or(Share()));
  const Path truth_file = "sweep-work/truth.exr";
  std::unique_ptr<OutputFolder> folder;
  if (!options.folder.empty()) {
    const std::vector<Path> names{"sweep.html", "sweep.json", "sweep.csv", "best.ini", truth_file};
    check_outputs_within(options.folder, names, realtime.inputs);
    folder = std::make_unique<OutputFolder>(options.folder, "sweep", names, options.shard.has_value());
  }
  Workspace workspace(scene, realtime.setup, messenger);
  const RealtimeJob job(workspace, realtime, method);
  const Experiment& experiment = job.experiment();
  StoredTruth stored(
      workspace, folder.get(), truth_file, experiment.light,
      options.target_error.value_or(experiment.light == LightKind::kDirect ? 0.01 : kDefaultIndirectError), false);
  stored.wait_until_stored();
  const Image& truth = stored.render().image;

  // Nothing tells when a program's own method has changed, so its points are never reused.
  const bool keeps_points = folder && method.info->is_built_in;
  const Schedule& schedule = experiment.schedule;
  StoredPoints measured(keeps_points ? options.folder / "sweep-work" : Path(),
                        fmt::format("{} {} {} {} {} {} {} {} {} {}", stored.recipe(), workspace.scene().source_hash,
                                    hash_files(workspace.scene().files), workspace.device().name(), method.info->name,
                                    schedule.frames, schedule.runs, schedule.end_time_s, schedule.frames_per_second,
                                    fmt::join(method.changes_from_defaults(), " ")),
                        messenger);
  Report refused = Report::array();
  const std::vector<SweepPoint> points = measure_points(plan, shard, experiment, truth, measured, workspace, refused);
  if (options.shard) return {};

  Report report = make_sweep_report(plan, points, method.changes_from_defaults());
  report.update({{"size", {truth.size().x, truth.size().y}}, {"refused", refused}, {"runs", schedule.runs}});
  job.describe("sweep", report);
  std::vector<std::string> lines;
  Findings findings =
      to_findings(report, boost::split(lines, boost::trim_right_copy(sweep_summary(report)), boost::is_any_of("\n")));
  if (!folder) return findings;
  folder->write_text("sweep.csv", sweep_csv(report));
  folder->write_text("best.ini", sweep_ini(report));
  folder->write_text("sweep.json", report_text(report));
  folder->write_text("sweep.html", sweep_page(report));
  findings.page = options.folder / "sweep.html";
  return findings;
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

std::vector<std::string> list_objectives() { return internal::names_of(internal::error_figures()); }

Findings sweep(const Scene& scene, const SweepOptions& options, const Context& context) {
  return internal::sweep_settings(scene, options, internal::Messenger(context));
}

}  // namespace lightproof
