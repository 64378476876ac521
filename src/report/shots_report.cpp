#include "report/shots_report.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "report/caveats.h"
#include "report/verdict.h"
#include "report/wording.h"

namespace lightproof::internal {
namespace {

// Returns null unless some light has a thousandth or more of this measure.
Report worst_light(const Report& report, const Report::json_pointer& measure) {
  const Report& lights = report["lights"];
  const auto worst = std::ranges::max_element(lights, {}, [&](const Report& l) { return l[measure].get<double>(); });
  return worst != lights.end() && (*worst)[measure] >= 1e-3 ? *worst : Report();
}

Report headline_of(const Report& report) {
  Report shot{{"name", report["shot"]},
              {"folder", report["folder"]},
              {"flip", report.value("single_run_metrics", report["metrics"])["flip"]}};
  for (const char* key :
       {"camera", "at", "energy_bias", "model_range", "visible_share", "typical_bias", "typical_bias_p95",
        "typical_noise", "typical_noise_p95", "typical_error", "rays", "findings"})
    shot[key] = report[key];
  shot["dimmest_light"] = worst_light(report, "/energy_lost/low"_json_pointer);
  shot["noisiest_light"] = worst_light(report, "/noise_share"_json_pointer);
  const bool is_fixed = !report["fixes"].is_null() && report["fixes"]["accepted"];
  shot["after"] = is_fixed ? report["fixes"]["after"] : Report();
  return shot;
}

// A piece of advice is shown as it was in the shot that it helps most, with what it does in each.
Report in_all_shots(std::span<const Report> shots, const Report::json_pointer& place) {
  const Report& best =
      *std::ranges::max_element(shots, {}, [&](const Report& shot) { return shot[place]["gain"].get<double>(); });
  Report advice = best[place];
  advice["shot"] = best["shot"];
  for (const Report& shot : shots) {
    Report own{{"name", shot["shot"]}};
    for (const char* key : {"helps", "better", "worse", "before", "after", "truth_change"}) own[key] = shot[place][key];
    advice["shots"].push_back(own);
  }
  return advice;
}

std::vector<std::string> findings_of(const Report& report, const Report& any_shot) {
  const Report& shots = report["shots"];
  const Report& worst = shots.front();
  const auto seen = std::ranges::count_if(shots, [](const Report& shot) { return shot["visible_share"] >= 0.01; });
  std::vector<std::string> findings = opening_caveats(any_shot);
  findings.push_back(
      fmt::format("A viewer would see an error over a hundredth or more of the picture in {} of {} shots. The worst is "
                  "\"{}\": {} overall, with a visible error in {} of it.",
                  seen, shots.size(), worst["name"].get<std::string>(), too_much(worst["energy_bias"]["value"]),
                  percent(worst["visible_share"])));
  findings = {fmt::to_string(fmt::join(findings, " "))};
  std::ranges::copy(advice_sentences(report, 2), std::back_inserter(findings));
  return findings;
}

}  // namespace

Report make_shots_report(std::span<const Report> shots, const std::string& subject,
                         const std::vector<std::string>& warnings) {
  const Report& first = shots.front();
  Report report{{"subject", subject}, {"warnings", warnings}, {"advice", Report::array()}, {"fixes", nullptr}};
  for (const char* key :
       {"format_version", "program_version", "size", "shown_size", "scene_size", "runs", "frames", "method", "preset",
        "seed", "device", "command", "changed_settings", "light_count", "editor"}) {
    if (first.contains(key)) report[key] = first[key];
  }
  if (first.contains("sample")) (report["sample"] = first["sample"]).erase("windows");
  std::vector<Report> ranked;
  for (const Report& shot : shots) ranked.push_back(headline_of(shot));
  // What a viewer sees decides, unless it hardly differs. Then the size of the error does.
  std::ranges::stable_sort(ranked, std::greater(), [](const Report& shot) {
    return shot["visible_share"].get<double>() + 0.25 * shot["flip"].get<double>();
  });
  report["shots"] = ranked;
  for (size_t i = 0; i < first["advice"].size(); ++i)
    report["advice"].push_back(in_all_shots(shots, Report::json_pointer("/advice") / i));
  if (!first["fixes"].is_null()) report["fixes"] = in_all_shots(shots, Report::json_pointer("/fixes"));
  const std::vector<std::string> findings = findings_of(report, first);
  report["findings"] = findings;
  report["verdict"] = fmt::to_string(fmt::join(findings, " "));
  return report;
}

std::vector<std::string> shots_summary(const Report& report) {
  size_t width = 0;
  for (const Report& shot : report["shots"]) width = std::max(width, shot["name"].get<std::string>().size());
  constexpr auto kRow = "  {:<{}} {:>8} {:>12} {:>7}   {}";
  std::vector<std::string> lines{report["findings"].front(),
                                 fmt::format(kRow, "", width, "visible", "energy bias", "noise",
                                             report["fixes"].is_null() ? "" : "with the fixes")};
  for (const Report& shot : report["shots"]) {
    const Report& after = shot["after"];
    lines.push_back(fmt::format(kRow, shot["name"].get<std::string>(), width, percent(shot["visible_share"]),
                                signed_percent(shot["energy_bias"]["value"]),
                                shot["typical_noise"].is_null() ? "" : percent(shot["typical_noise"]),
                                after.is_null() ? ""
                                                : fmt::format("{} visible, {}", percent(after["visible_share"]),
                                                              signed_percent(after["energy_bias"]["value"]))));
  }
  lines.insert(lines.end(), report["findings"].begin() + 1, report["findings"].end());
  return lines;
}

}  // namespace lightproof::internal
