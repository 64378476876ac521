#include "api/gates.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "api/condition.h"
#include "api/limits.h"
#include "core/error.h"

namespace lightproof::internal {
namespace {

using Pointer = Report::json_pointer;

InputError gate_error(const std::string& message) { return InputError(message, "fail_if"); }

// Returns where each figure is in a report, or in one of the report's parts.
const std::map<std::string, std::string>& figure_places(bool of_part) {
  static const std::map<std::string, std::string> statistics{{"energy_bias", "/energy_bias/value"},
                                                             {"abs_energy_bias", "/energy_bias/value"},
                                                             {"typical_bias", "/typical_bias"},
                                                             {"typical_bias_p95", "/typical_bias_p95"},
                                                             {"typical_noise", "/typical_noise"},
                                                             {"typical_noise_p95", "/typical_noise_p95"},
                                                             {"typical_error", "/typical_error"},
                                                             {"typical_error_p95", "/typical_error_p95"},
                                                             {"rel_bias", "/rel_bias"},
                                                             {"rel_noise", "/rel_noise"},
                                                             {"rel_error", "/rel_error"}};
  static const std::map<std::string, std::string> all = [] {
    std::map<std::string, std::string> result{{"significant_share", "/significant_share"},
                                              {"visible_share", "/visible_share"},
                                              {"flicker", "/over_time/flicker"},
                                              {"typical_flicker", "/over_time/typical_flicker"},
                                              {"typical_flicker_p95", "/over_time/typical_flicker_p95"},
                                              {"rays", "/rays"},
                                              {"lights_weighted", "/per_pixel/lights_weighted"},
                                              {"ms", "/frame_ms"}};
    result.insert(statistics.begin(), statistics.end());
    for (const std::string name : kMetricNames) {
      result[name] = "/metrics/" + name;
      result["single_run_" + name] = "/single_run_metrics/" + name;
    }
    return result;
  }();
  return of_part ? statistics : all;
}

// Locates a figure such as "flip", "ledger.weight_cap", "before_denoising.rel_noise" or "regions.floor.rel_bias".
Pointer place_of(const std::string& figure) {
  const size_t first_dot = figure.find('.');
  const size_t last_dot = figure.rfind('.');
  const std::string group = figure.substr(0, first_dot);
  const std::string last = figure.substr(last_dot + 1);
  Pointer part;
  if (first_dot != std::string::npos) {
    if (group == "ledger") return Pointer("/ledger") / figure.substr(first_dot + 1) / "value";
    const bool is_named = group == "regions" || group == "lobes" || group == "channels";
    if (is_named ? first_dot == last_dot : group != "before_denoising") {
      throw gate_error(fmt::format(
          "there is no figure \"{}\". Those of a part are like regions.NAME.rel_noise, "
          "lobes.specular.energy_bias, channels.red.rel_bias, before_denoising.rel_noise and ledger.weight_cap",
          figure));
    }
    part /= group;
    if (is_named) part /= figure.substr(first_dot + 1, last_dot - first_dot - 1);
  }
  const auto& places = figure_places(!part.empty());
  if (places.contains(last)) return part / Pointer(places.at(last));
  std::vector<std::string> names;
  std::ranges::copy(std::views::keys(places), std::back_inserter(names));
  throw gate_error(fmt::format("there is no figure \"{}\". {}", last, suggest(last, names)));
}

int runs_needed(const std::string& figure) {
  if (figure == "significant_share") return 4;
  const std::string last = figure.substr(figure.rfind('.') + 1);
  const auto starts_last = [&](const char* start) { return last.starts_with(start); };
  return std::ranges::any_of(std::array{"rel_bias", "rel_noise", "typical_bias", "typical_noise", "single_run"},
                             starts_last)
             ? 2
             : 1;
}

void check_runs(const std::string& figure, int runs) {
  if (runs < runs_needed(figure))
    throw gate_error(fmt::format("{} takes {} or more runs", figure, runs_needed(figure) == 2 ? "two" : "four"));
}

void check_figure(const std::string& figure, const GateScope& scope) {
  place_of(figure);
  const std::string group = figure.substr(0, figure.find('.'));
  const auto of_a_study = {"ledger", "before_denoising", "rays", "lights_weighted", "ms"};
  if (scope.causes.empty() && std::ranges::count(of_a_study, group) > 0)
    throw gate_error(fmt::format("only a study has {}", figure));
  const std::string within = figure.substr(figure.find('.') + 1);
  const std::string part = within.substr(0, within.rfind('.'));
  if (group == "ledger") check_choice("fail_if", "cause", within, scope.causes);
  if (group == "regions") check_choice("fail_if", "region", part, scope.regions);
  if (group == "lobes") check_choice("fail_if", "lobe", part, {"diffuse", "specular"});
  if (group == "channels") check_choice("fail_if", "channel", part, {"red", "green", "blue"});
  if (scope.runs) check_runs(figure, *scope.runs);
}

// A figure without an interval has both ends at its value.
Estimate estimate_of(const std::string& figure, Report report) {
  Report entries = Report::object();
  for (const Report& entry : report.value("ledger", Report::array()))
    entries[entry["cause"].get<std::string>()] = entry;
  report["ledger"] = entries;
  const Pointer place = place_of(figure);
  if (!report.contains(place) || report[place].is_null()) {
    check_runs(figure, report["runs"]);
    if (figure.starts_with("regions."))
      throw gate_error(fmt::format("{} cannot be found, since that region is unlit in the reference", figure));
    throw gate_error(fmt::format("{} is not among this report's figures", figure));
  }
  const double value = report[place];
  const Report& parent = report[place.parent_pointer()];
  const Report interval = place.back() == "value" ? parent : parent.value(place.back() + "_interval", Report());
  // An interval that is mere rounding must not keep equal images from passing a limit of 0.
  const bool is_exact = interval.is_null() || interval["high"].get<double>() - interval["low"].get<double>() < 2e-6;
  const Estimate estimate{value, is_exact ? value : interval["low"].get<double>(),
                          is_exact ? value : interval["high"].get<double>()};
  if (!figure.ends_with("abs_energy_bias")) return estimate;
  return {abs(value), std::max({estimate.low, -estimate.high, 0.0}), max(-estimate.low, estimate.high)};
}

// Relative to a reference without light, any light that a viewer would see is an infinite error. Fainter light counts
// as no error.
std::optional<Estimate> estimate_in_any_frame(const std::string& figure, const Report& report) {
  const std::string place = place_of(figure).to_string();
  if (!report.value("unlit", false) || place.starts_with("/metrics") || figure == "visible_share")
    return estimate_of(figure, report);
  const bool is_bias = figure.find('.') == std::string::npos &&
                       (figure.find("bias") != std::string::npos || figure.find("error") != std::string::npos);
  if (!is_bias || report["visible_share"] == 0) return {};
  return Estimate{HUGE_VAL, HUGE_VAL, HUGE_VAL};
}

// Methods differ in their causes, so a cause is looked for only in the reports that have it.
std::vector<const Report*> reports_to_ask(const std::string& figure, std::span<const Report> reports) {
  std::vector<const Report*> all;
  std::vector<const Report*> with_cause;
  for (const Report& report : reports) {
    all.push_back(&report);
    for (const Report& entry : report.value("ledger", Report::array())) {
      if ("ledger." + entry["cause"].get<std::string>() == figure) with_cause.push_back(&report);
    }
  }
  return with_cause.empty() ? all : with_cause;
}

std::string where_among(const std::string& figure, const std::vector<const Report*>& those, size_t count) {
  const bool are_methods = those.front()->contains("ledger");
  if (count == 1 || (figure.find("flicker") != std::string::npos && !are_methods)) return "";
  return fmt::format(" in {} of {} {}, first in {}", those.size(), count, are_methods ? "studies" : "images",
                     those.front()->at(are_methods ? "subject" : "test").get<std::string>());
}

Condition parse_gate(const std::string& text) { return Condition::parse(text, "fail_if", "flip>0.05"); }

void judge_gate(const std::string& text, std::span<const Report> reports, Findings& findings) {
  const Condition condition = parse_gate(text);
  std::vector<const Report*> holding;
  std::vector<const Report*> doubtful;
  for (const Report* report : reports_to_ask(condition.figure, reports)) {
    const std::optional<Estimate> estimate = estimate_in_any_frame(condition.figure, *report);
    if (!estimate) continue;
    const bool at_low = condition.holds_for(estimate->low);
    const bool at_high = condition.holds_for(estimate->high);
    if (at_low || at_high) (at_low && at_high ? holding : doubtful).push_back(report);
  }
  if (holding.empty() && doubtful.empty()) return;
  const std::vector<const Report*>& those = holding.empty() ? doubtful : holding;
  const Estimate first = estimate_in_any_frame(condition.figure, *those.front()).value_or(Estimate());
  const std::string where = where_among(condition.figure, those, reports.size());
  if (holding.empty()) {
    throw gate_error(
        fmt::format("{} cannot be decided{}: it is {:.3g}, but its interval of {:.3g} to {:.3g} is too wide. More "
                    "runs, or a reference with less noise, would narrow it",
                    text, where, first.value, first.low, first.high));
  }
  findings.failed_gates.push_back(fmt::format("{} holds{}: it is {:.6g}", text, where, first.value));
}

}  // namespace

void check_gates(std::span<const std::string> conditions, const GateScope& scope) {
  for (const std::string& text : conditions) check_figure(parse_gate(text).figure, scope);
}

void judge_gates(std::span<const std::string> conditions, std::span<const Report> reports, Findings& findings) {
  std::vector<std::string> undecided;
  for (const std::string& text : conditions) {
    try {
      judge_gate(text, reports, findings);
    } catch (const InputError& reason) {
      undecided.emplace_back(reason.what());
    }
  }
  if (!undecided.empty()) findings.undecided = gate_error(fmt::to_string(fmt::join(undecided, ". ")));
}

}  // namespace lightproof::internal

bool lightproof::Findings::passes() const {
  if (failed_gates.empty() && undecided) throw InputError(*undecided);
  return failed_gates.empty();
}
