#include "report/sweep_report.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "lightproof/process.h"
#include "report/caveats.h"
#include "report/csv.h"
#include "report/wording.h"

namespace lightproof::internal {
namespace {

std::string figures_of(const Report& point, const std::string& objective) {
  const double error = objective == "abs_energy_bias" ? abs(point["energy_bias"]["value"].get<double>())
                                                      : point[objective].get<double>();
  return fmt::format("{} {}, at {:.2f} rays and {:.3g} lights weighed a pixel, in {:.3g} ms", objective,
                     objective == "flip" ? fmt::format("{:.4f}", error) : percent(error), point["rays"].get<double>(),
                     point["lights_weighted"].get<double>(), point["ms"].get<double>());
}

}  // namespace

Report make_sweep_report(const SweepPlan& plan, std::span<const SweepPoint> points,
                         const std::vector<std::string>& fixed) {
  const std::optional<size_t> best = best_point(plan, points);
  Report report{{"format_version", kReportFormatVersion},
                {"program_version", version()},
                {"objective", plan.objective->name},
                {"budget", Report::object()},
                {"grid_size", plan.grid_size()},
                {"searched", plan.grid_size() > plan.most_points},
                {"best", to_report(best)},
                {"best_settings", Report::array()}};
  for (const CostLimit& limit : plan.budget) report["budget"][limit.figure->name] = limit.most;
  for (const OutcomeFigure& cost : cost_figures())
    report["fronts"][cost.name] = pareto_front(points, *plan.objective, cost);
  for (const SweepPoint& point : points) {
    Report line;
    for (size_t axis = 0; axis < plan.axes.size(); ++axis)
      line["settings"][plan.axes[axis].setting] = point.values[axis];
    line.update(to_report(point.outcome));
    line["within_budget"] = plan.affords(point.outcome);
    line["warnings"] = point.outcome.warnings;
    report["points"].push_back(line);
  }
  if (!best) return report;
  for (const std::string& assignment : fixed) {
    if (!report["points"][0]["settings"].contains(assignment.substr(0, assignment.find('='))))
      report["best_settings"].push_back(assignment);
  }
  for (size_t axis = 0; axis < plan.axes.size(); ++axis)
    report["best_settings"].push_back(fmt::format("{}={:.10g}", plan.axes[axis].setting, points[*best].values[axis]));
  return report;
}

std::string sweep_csv(const Report& report) {
  constexpr std::array kFigures{"flip", "rel_error",       "rel_bias", "rel_noise",
                                "rays", "lights_weighted", "ms",       "within_budget"};
  // These columns come last, so that the others keep their places.
  constexpr std::array kTypicalFigures{"visible_share", "typical_bias", "typical_bias_p95", "typical_noise",
                                       "typical_noise_p95"};
  std::string text;
  for (size_t i = 0; i < report["points"].size(); ++i) {
    const Report& point = report["points"][i];
    std::vector<Report> names;
    std::vector<Report> cells;
    const auto add = [&](const std::string& name, const Report& value) {
      names.emplace_back(name);
      cells.push_back(value);
    };
    for (const auto& [name, value] : point["settings"].items()) add(name, value);
    add("energy_bias", point["energy_bias"]["value"]);
    add("energy_bias_low", point["energy_bias"]["low"]);
    add("energy_bias_high", point["energy_bias"]["high"]);
    for (const char* name : kFigures) add(name, point[name]);
    for (const auto& [cost, front] : report["fronts"].items())
      add("on_" + cost + "_front", std::ranges::count(front, Report(i)) > 0);
    add("best", report["best"] == i);
    for (const char* name : kTypicalFigures) add(name, point[name]);
    text += (i == 0 ? csv_row(names) : "") + csv_row(cells);
  }
  return text;
}

std::string sweep_ini(const Report& report) {
  std::string text = "[ConsoleVariables]\n";
  if (report["best"].is_null()) text += "; No settings that were tried are within the budget.\n";
  for (const std::string line : report["best_settings"]) text += console_line(line);
  return text;
}

std::string sweep_summary(const Report& report) {
  const Report& points = report["points"];
  std::string text =
      report["searched"]
          ? fmt::format("Searched {} of {:g} combinations.\n", points.size(), report["grid_size"].get<double>())
          : fmt::format("Tried all {:g} combinations.\n", report["grid_size"].get<double>());
  if (report.contains("shots"))
    text += fmt::format("Each figure is that of the worst of {} shots.\n", report["shots"].size());
  if (report.contains("sample"))
    text +=
        fmt::format("The figures are estimates from {} windows of the frame.\n", report["sample"]["windows"].size());
  for (const std::string& caveat : opening_caveats(report)) text += caveat + '\n';
  if (const size_t refused = report["refused"].size(); refused > 0)
    text += fmt::format("{} could not be run, and {} left out.\n", refused, refused == 1 ? "is" : "are");
  text += fmt::format("Your settings: {}.\n", figures_of(points[0], report["objective"]));
  if (report["best"].is_null()) return text + "None is within the budget.\n";
  return text + fmt::format("The best{}: {}.\n\n{}\n",
                            report["budget"].empty() ? ", with no budget" : " within the budget",
                            figures_of(points[report["best"].get<size_t>()], report["objective"]), sweep_ini(report));
}

}  // namespace lightproof::internal
