#include "analysis/sweep.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "cli/condition.h"
#include "cli/console.h"
#include "cli/output_folder.h"
#include "cli/realtime_job.h"
#include "cli/render_header.h"
#include "cli/stored_points.h"
#include "cli/stored_truth.h"
#include "core/error.h"
#include "report/page.h"
#include "report/sweep_report.h"

namespace lightproof {
namespace {

constexpr int kMostGridPoints = 1000;
constexpr int kDefaultSearchPoints = 24;

struct SweepOptions {
  SceneOptions scene;
  RealtimeOptions realtime{.schedule = {.runs = 3}};
  std::optional<double> target_error;
  std::vector<std::string> axes, budget;
  std::string objective = "flip";
  std::optional<int> search_points;
  std::string folder, shard;
  std::string command_line;
};

std::vector<std::string> names_of(std::span<const OutcomeFigure> figures) {
  std::vector<std::string> names;
  for (const OutcomeFigure& figure : figures) names.push_back(figure.name);
  return names;
}

SweepAxis parse_axis(const std::string& text, const ChosenMethod& method) {
  const size_t equals = text.find('=');
  if (equals == std::string::npos) throw InputError(fmt::format("--vary must be NAME=A,B,C, not \"{}\"", text));
  const std::string name = boost::trim_copy(text.substr(0, equals));
  const SettingInfo* info = &method.settings.at(name);
  if (info == &method.settings.at("r.ScreenPercentage"))
    throw InputError("--vary: r.ScreenPercentage changes the truth's size, so each value takes a sweep of its own");
  if (std::ranges::count(settings_of(*method.info), info) == 0)
    throw InputError(fmt::format("--vary: {} has no effect on {}", info->name, method.info->name));
  std::vector<std::string> words;
  std::set<double> values;
  for (const std::string& word : boost::split(words, text.substr(equals + 1), boost::is_any_of(",")))
    values.insert(parse_value(*info, boost::trim_copy(word)));
  return {info->name, {values.begin(), values.end()}, method.settings[*info]};
}

CostLimit parse_limit(const std::string& text) {
  const Condition condition = Condition::parse(text, "--budget", "rays<0.5");
  const auto figure = std::ranges::find(cost_figures(), condition.figure, &OutcomeFigure::name);
  if (figure == cost_figures().end())
    throw InputError(fmt::format("--budget: there is no cost \"{}\". {}", condition.figure,
                                 suggest(condition.figure, names_of(cost_figures()))));
  if (condition.above) throw InputError(fmt::format("--budget is an upper limit, as in 'rays<0.5', not \"{}\"", text));
  return {&*figure, condition.limit};
}

SweepPlan make_plan(const SweepOptions& options) {
  SweepPlan plan{
      .objective = find_figure(options.objective),
      .most_points = options.search_points.value_or(options.axes.empty() ? kDefaultSearchPoints : kMostGridPoints)};
  for (const std::string& text : options.axes.empty() ? options.realtime.method().info->usual_axes : options.axes) {
    SweepAxis axis = parse_axis(text, options.realtime.method());
    if (std::ranges::count(plan.axes, axis.setting, &SweepAxis::setting) > 0)
      throw InputError(axis.setting + " is varied twice");
    plan.axes.push_back(std::move(axis));
  }
  if (!options.axes.empty() && !options.search_points && plan.grid_size() > kMostGridPoints) {
    throw InputError(fmt::format("that grid has {:g} points, and the limit is {}; add --search N to try only N of them",
                                 plan.grid_size(), kMostGridPoints));
  }
  for (const std::string& text : options.budget) plan.budget.push_back(parse_limit(text));
  if (options.realtime.schedule.runs < 2)
    throw InputError("a sweep takes --runs of 2 or more, to tell bias from noise");
  return plan;
}

ExitStatus run(SweepOptions options) {
  options.realtime.resolve(options.scene);
  const SweepPlan plan = make_plan(options);
  const Shard shard = shard_from(options.shard);
  if (shard.count > 1 && plan.grid_size() > plan.most_points)
    throw InputError("--shard needs a whole grid, from --vary: a search picks each point by those before it");
  const Path path = options.folder;
  const Path truth_file = "sweep-work/truth.exr";
  const std::vector<Path> names{"sweep.html", "sweep.json", "sweep.csv", "best.ini", truth_file};
  const std::vector<std::string>& cvars = options.realtime.cvars_files;
  Workspace workspace(options.scene, outputs_within(path, names, {cvars.begin(), cvars.end()}), true,
                      options.realtime.schedule.natural_end_s());
  OutputFolder folder(path, "sweep", names, !options.shard.empty());
  const ChosenMethod& method = options.realtime.method();
  const RealtimeJob job(workspace, options.realtime, method);
  const Experiment& experiment = job.experiment();
  StoredTruth stored(
      workspace, folder, truth_file, experiment.light,
      options.target_error.value_or(experiment.light == LightKind::kDirect ? 0.01 : kDefaultIndirectError), false);
  stored.wait_until_stored();
  const Render& truth = stored.render();

  const Schedule& schedule = experiment.schedule;
  StoredPoints measured(
      path / "sweep-work",
      fmt::format("{} {} {} {} {} {} {} {} {}", stored.recipe(), hash_files(workspace.scene().files),
                  workspace.device().name(), method.info->name, schedule.frames, schedule.runs, schedule.end_time_s,
                  schedule.frames_per_second, fmt::join(method.changes_from_defaults(), " ")));
  int count = 0;
  Report refused = Report::array();
  const double total = min(plan.grid_size() + 1, static_cast<double>(plan.most_points));
  const std::vector<SweepPoint> points =
      run_sweep(plan, [&](const std::vector<double>& values) -> std::optional<Outcome> {
        const int index = count++;
        if (!shard.has(index)) return Outcome{};
        std::vector<std::string> assignments(values.size());
        for (size_t axis = 0; axis < values.size(); ++axis)
          assignments[axis] = fmt::format("{}={}", plan.axes[axis].setting, values[axis]);
        const std::string settings = fmt::to_string(fmt::join(assignments, " "));
        return measured.outcome(settings, [&]() -> std::optional<Outcome> {
          try {
            return run_trial(experiment, truth.image, assignments, schedule.runs, [&](std::string_view, double part) {
              experiment.progress("Sweeping", (index + part) / total);
            });
          } catch (const std::exception& failure) {
            // One point may be past a method's limit, or the device's memory. The user's own is what the others are
            // held to.
            if (index == 0) throw;
            refused.push_back({{"settings", settings}, {"reason", failure.what()}});
            workspace.warn(fmt::format("{} is left out: {}", settings, failure.what()));
            return {};
          }
        });
      });
  if (measured.reused_count() > 0) tell(fmt::format("Points reused: {} of {}", measured.reused_count(), count));
  if (!options.shard.empty()) {
    tell("The same command without --shard makes the plot, once every shard is done");
    return kDone;
  }

  Report report = make_sweep_report(plan, points, method.changes_from_defaults());
  report["size"] = {truth.image.size().x, truth.image.size().y};
  report["refused"] = refused;
  report["runs"] = experiment.schedule.runs;
  job.describe(options.command_line, report);

  folder.write_text("sweep.csv", sweep_csv(report));
  folder.write_text("best.ini", sweep_ini(report));
  folder.write_text("sweep.json", report_text(report));
  folder.write_text("sweep.html", sweep_page(report));
  fmt::print("{}Plot: {}\n", sweep_summary(report), (path / "sweep.html").string());
  return kDone;
}

}  // namespace

Action define_sweep(const Command& command) {
  const auto options = std::make_shared<SweepOptions>(SweepOptions{.command_line = command.command_line()});
  options->scene.define(command);
  command.required("-o,--output", options->folder, "A folder for sweep.html, sweep.csv, sweep.json and best.ini");
  command.repeated("--vary", options->axes, "NAME=A,B,C",
                   "A setting, and the values to try. Default: a search of the method's usual ones");
  command.number("--search", options->search_points, 1, kMostGridPoints,
                 "Try only this many combinations, working outwards from the best so far");
  command.repeated("--budget", options->budget, "LIMIT", "As in 'rays<0.5', 'lights_weighted<10' or 'ms<2'");
  command.choice("--minimise", options->objective, names_of(error_figures()), "The error, of one run");
  options->realtime.define(command);
  command.number("--target-error", options->target_error, 1e-6, 1,
                 "The reference's RMS relative standard error. Default: 0.01, or 0.05 for indirect light");
  command.text("--shard", options->shard, "I/N", "Only measure and store every Nth point of a grid, from the Ith");
  command.examples(
      "  lightproof sweep scene.json -o out --budget 'rays<0.6'\n"
      "  lightproof sweep scene.json -o out --vary NumSamplesPerPixel=1,2,4 --vary DownsampleMode=0,1,2");
  return [options] { return run(*options); };
}

}  // namespace lightproof
