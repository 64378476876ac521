#include "report/study_report.h"

#include <algorithm>
#include <numeric>

#include "report/csv.h"
#include "report/editor_terms.h"
#include "report/model_range_report.h"

namespace lightproof::internal {
namespace {

Report position_of(const LightBlame& light, Editor editor) {
  return light.position_m ? terms_of(editor).vector(*light.position_m) : Report();
}

// Returns where the light is and how to change it, as its editor would have that typed in.
Report in_editor(const LightBlame& light, Editor editor) {
  if (editor == Editor::kUnknown) return {};
  const EditorTerms& terms = terms_of(editor);
  return {{"location", position_of(light, editor)},
          {"move", light.lift_m ? terms.vector(Double3(*light.lift_m)) : Report()},
          {"range", light.range_m ? Report(terms.length(*light.range_m)) : Report()}};
}

Report light_report(const Study& study, const Scene& scene, size_t index) {
  const LightBlame& light = study.lights[index];
  Report faults = Report::array();
  if (light.is_hidden) faults.push_back("hidden");
  if (light.lift_m) faults.push_back("sunk");
  if (light.range_m) faults.push_back("needless_range");
  return {{"name", scene.lights[index].name},
          {"index", index},
          {"true_share", light.true_share},
          {"energy_lost", to_report(light.energy_lost)},
          {"main_cause", light.main_cause},
          {"noise_share", light.noise_share},
          {"sample_share", light.sample_share},
          {"wasted_share", light.wasted_share},
          {"faults", faults},
          {"lift", light.lift_m ? Report{light.lift_m->x, light.lift_m->y, light.lift_m->z} : Report()},
          {"range", to_report(light.range_m)},
          {"position", position_of(light, Editor::kUnknown)},
          {"editor", in_editor(light, scene.editor)}};
}

Report advice_report(const Advice& advice, const Study& study, const Scene& scene) {
  const Proposal& proposal = advice.proposal;
  Report lights = Report::array();
  double noise_share = 0;
  double wasted_share = 0;
  std::set<int> edited;
  Report channel;
  for (const LightEdit& edit : proposal.change.edits) {
    if (edit.channels.value_or(0) != 0) channel = lowest_set_bit(edit.channels.value_or(0));
    if (!edited.insert(edit.light).second) continue;
    if (lights.size() < kListedLights) lights.push_back(light_report(study, scene, edit.light));
    noise_share += study.lights[edit.light].noise_share;
    wasted_share += study.lights[edit.light].wasted_share;
  }
  std::vector<std::string> spared;
  spared.reserve(proposal.spared_lights.size());
  for (const int light : proposal.spared_lights) spared.push_back(scene.lights[light].name);
  std::vector<std::string> new_warnings = advice.after.warnings;
  for (const std::string& old : study.before_advice.warnings) std::erase(new_warnings, old);
  return {{"problem", proposal.problem},
          {"title", proposal.wording()},
          {"helps", advice.helps()},
          {"accepted", advice.is_accepted},
          {"darkens", advice.darkens},
          {"gain", advice.gain},
          {"better", advice.better},
          {"worse", advice.worse},
          {"set", proposal.change.assignments},
          {"runs", advice.runs},
          {"before", to_report(study.before_advice)},
          {"after", to_report(advice.after)},
          {"truth_change", to_report(advice.after.truth_change)},
          {"warnings", new_warnings},
          {"light_count", edited.size()},
          {"channel", channel},
          {"spared_lights", spared},
          {"noise_share", noise_share},
          {"wasted_share", wasted_share},
          {"lights", lights}};
}

}  // namespace

std::vector<size_t> worst_lights(const std::vector<LightBlame>& lights, size_t count) {
  std::set<size_t> chosen;
  std::vector<size_t> order(lights.size());
  const auto take = [&](auto measure) {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return std::invoke(measure, lights[i]); });
    for (size_t rank = 0; rank < std::min(order.size(), count); ++rank) chosen.insert(order[rank]);
  };
  take([](const LightBlame& light) { return abs(light.energy_lost.value); });
  take(&LightBlame::noise_share);
  take(&LightBlame::wasted_share);
  order.assign(chosen.begin(), chosen.end());
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return lights[i].energy_lost.value; });
  return order;
}

void add_study(const Study& study, const Scene& scene, Report& report) {
  // With no filter on, the final image is also the image before denoising.
  report["before_denoising"] = to_report(study.ledger.before_denoising.value_or(study.comparison.errors));
  for (const LedgerEntry& entry : study.ledger.entries) {
    Report line{{"cause", entry.cause.name}};
    line.update(to_report(entry.share));
    line.update({{"unsigned", to_report(entry.unsigned_error)},
                 {"unsigned_low", entry.unsigned_error ? Report(entry.least_unsigned_error) : Report()},
                 {"unsigned_bounded", entry.unsigned_error ? Report(entry.bounded_error) : Report()},
                 {"on", entry.cause.is_on},
                 {"title", entry.cause.title},
                 {"about", entry.cause.about}});
    report["ledger"].push_back(line);
  }
  // A study without light is refused, so this is always false. Readers of version 1 look for it.
  report["unlit"] = false;
  report["editor"] = editor_report(scene.editor);
  report["light_count"] = scene.lights.size();
  report["lights"] = Report::array();
  for (const size_t i : worst_lights(study.lights, kListedLights))
    report["lights"].push_back(light_report(study, scene, i));
  report["advice"] = Report::array();
  for (const Advice& advice : study.advice) report["advice"].push_back(advice_report(advice, study, scene));
  report["fixes"] = study.fixes ? advice_report(*study.fixes, study, scene) : Report();
  add_model_range(study, report);
  report["over_time"] = to_report(study.over_time);
  for (const StageTime& time : study.simulation.stage_times) report["stage_ms"][time.stage] = time.milliseconds;
  report["rays"] = study.simulation.costs.all_rays();
  report["frame_ms"] = study.simulation.frame_ms();
  report["per_pixel"] = study.simulation.costs.per_pixel();
  report["per_frame"] = study.simulation.costs.per_frame();
}

Report all_lights(const Study& study, const Scene& scene) {
  Report lights = Report::array();
  for (size_t i = 0; i < study.lights.size(); ++i) lights.push_back(light_report(study, scene, i));
  return lights;
}

std::string lights_csv(const Study& study, const Scene& scene) {
  std::string text = csv_row({"name",
                              "index",
                              "true_share",
                              "energy_lost",
                              "energy_lost_low",
                              "energy_lost_high",
                              "main_cause",
                              "noise_share",
                              "sample_share",
                              "wasted_share",
                              "hidden",
                              "lift_x",
                              "lift_y",
                              "lift_z",
                              "range",
                              "x",
                              "y",
                              "z",
                              "editor_x",
                              "editor_y",
                              "editor_z",
                              "editor_move_x",
                              "editor_move_y",
                              "editor_move_z",
                              "editor_range"});
  for (size_t i = 0; i < study.lights.size(); ++i) {
    const LightBlame& light = study.lights[i];
    const auto lift = [&](int axis) { return light.lift_m ? Report((*light.lift_m)[axis]) : Report(); };
    std::vector<Report> cells({scene.lights[i].name, i, light.true_share, light.energy_lost.value,
                               light.energy_lost.low, light.energy_lost.high, light.main_cause, light.noise_share,
                               light.sample_share, light.wasted_share, light.is_hidden, lift(0), lift(1), lift(2),
                               to_report(light.range_m)});
    // A null that is indexed gives nulls, which are empty cells.
    Report editor = in_editor(light, scene.editor);
    for (Report vector : {position_of(light, Editor::kUnknown), editor["location"], editor["move"]})
      cells.insert(cells.end(), {vector[0], vector[1], vector[2]});
    cells.push_back(editor["range"]);
    text += csv_row(cells);
  }
  return text;
}

}  // namespace lightproof::internal
