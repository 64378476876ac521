#include "cli/realtime_job.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "cli/console.h"
#include "core/error.h"

namespace lightproof {

std::vector<std::string> ChosenMethod::assignments(const std::optional<std::string>& against_preset) const {
  const Configuration unchanged = preset_for(*info, against_preset.value_or(preset));
  std::vector<std::string> changes;
  for (const SettingInfo* setting : settings_of(*info)) {
    if (!against_preset || settings[*setting] != unchanged[*setting])
      changes.push_back(assignment(setting->name, settings[*setting]));
  }
  return changes;
}

void RealtimeOptions::define(const Command& command, bool with_runs) {
  std::vector<std::string> names;
  for (const MethodInfo& info : lightproof::methods()) names.push_back(info.name);
  command.repeated("--method", methods, "NAME",
                   fmt::format("{}. Default: {}. Settings of its own may follow, as in NAME:A=1,B=2",
                               fmt::join(names, ", "), names.front()));
  command.choice("--preset", preset, preset_names(), "The settings to start from");
  command.repeated("--cvars", cvars_files, "PATH", "Take settings from an Unreal .ini, or from pasted console lines");
  command.choice("--quality", console.quality, quality_names(),
                 "Unreal's scalability level. Default: the files' own, or epic");
  command.text("--profile", console.profile, "NAME",
               "The device profile of the --cvars files that applies. Default: none");
  command.repeated("--set", assignments, "NAME=VALUE", "Change a setting; `lightproof settings` lists them");
  command.number("--frames", schedule.frames, 1, 1e6, "Frames in each run; the last is the result");
  if (with_runs)
    command.number("--runs", schedule.runs, 1, 1e6, "Independent runs; two or more can tell noise from bias");
  command.number("--fps", schedule.frames_per_second, 1e-3, 1e6, "Frames a second, for an animated scene");
}

void RealtimeOptions::resolve(SceneOptions& scene, bool allows_several) {
  if (methods.empty()) methods = {lightproof::methods().front().name};
  if (methods.size() > 1 && !allows_several) throw InputError("only `study` takes several --method");
  std::vector<ConsoleFile> files;
  files.reserve(cvars_files.size());
  for (const std::string& name : cvars_files) files.push_back({name, read_text(name)});
  std::set<const SettingInfo*> read;
  std::vector<std::string> idle;
  const auto find_idle = [&](const std::vector<std::string>& texts, const auto& heeded, const std::string& by_whom) {
    for (const std::string& text : texts) {
      const SettingInfo& setting = method().settings.at(boost::trim_copy(text.substr(0, text.find('='))));
      if (std::ranges::count(heeded, &setting) == 0)
        idle.push_back(fmt::format("{} has no effect on {}", setting.name, by_whom));
    }
  };
  for (const std::string& label : methods) {
    if (std::ranges::count(methods, label) > 1) throw InputError("--method " + label + " is given twice");
    const size_t colon = label.find(':');
    const MethodInfo& info = find_method(label.substr(0, colon));
    std::vector<std::string> own;
    if (colon != std::string::npos) boost::split(own, label.substr(colon + 1), boost::is_any_of(","));
    Configuration settings = preset_for(info, preset);
    remarks = apply_cvars(settings, files, console);
    if (chosen.empty()) {
      scene.resize = [common = settings.with(assignments)](Int2 shown) { return rendered_size(shown, common); };
      read.insert(&settings.at("r.ScreenPercentage"));
    }
    chosen.push_back({label, &info, preset, settings.with(assignments).with(own)});
    std::ranges::copy(settings_of(info), std::inserter(read, read.end()));
    find_idle(own, settings_of(info), info.name);
    if (info.answers_for != method().info->answers_for) {
      throw InputError(
          fmt::format("{} and {} cannot be set side by side: one gives direct light, and the other indirect",
                      method().info->name, info.name));
    }
  }
  find_idle(assignments, read, fmt::to_string(fmt::join(methods, " or ")));
  remarks.warnings.insert(remarks.warnings.end(), idle.begin(), idle.end());
  for (const std::string& sentence : remarks.translations) tell(sentence);
}

RealtimeJob::RealtimeJob(Workspace& workspace, const RealtimeOptions& options, const ChosenMethod& method)
    : workspace_(&workspace), method_(&method) {
  workspace.explain_what_is_left_out(method.info->answers_for == LightKind::kDirect);
  for (const std::string& warning : options.remarks.warnings) workspace.warn(warning);
  if (method.info->name == "megalights") switches_megalights_off_ = options.remarks.switches_megalights_off;
  if (!switches_megalights_off_.empty())
    workspace.warn(fmt::format("MegaLights is switched off ({}), but is modelled here as if it were on",
                               switches_megalights_off_));
  Schedule schedule = options.schedule;
  schedule.seed = workspace.options().seed;
  // A still scene is posed at time 0, but its frames too are numbered from there.
  schedule.end_time_s =
      schedule.shows_every_frame ? workspace.options().time_s.value_or(schedule.natural_end_s()) : workspace.time_s();
  const auto make = [&workspace, &method, ev100 = workspace.ev100()](std::span<const std::string> assignments) {
    return method.info->make(
        {workspace.on_device(), workspace.opaque_pass(), method.settings.with(assignments), ev100});
  };
  experiment_ = {&workspace.on_device(), &workspace.opaque_pass(), schedule,         make,
                 console_progress(),     method.info->answers_for, workspace.ev100()};
}

void RealtimeJob::stamp(int frame, Image& image) const {
  image.header.insert({{"method", method_->info->name},
                       {"preset", method_->preset},
                       {"settings", fmt::to_string(fmt::join(method_->assignments(), " "))},
                       {"frames", std::to_string(frame + 1)},
                       {"fps", fmt::to_string(experiment_.schedule.frames_per_second)}});
  workspace_->stamp(image, experiment_.light == LightKind::kDirect ? "direct" : "indirect",
                    experiment_.schedule.time_of(frame));
}

void RealtimeJob::tell_how_it_went(const Simulation& simulation) {
  tell(fmt::format("{}: {} x {} frames in {:.2f} s; {:.2f} rays a pixel", method_->info->title,
                   experiment_.schedule.runs, experiment_.schedule.frames, simulation.seconds,
                   simulation.costs.all_rays()));
  own_warnings_ = simulation.costs.warnings;
  for (const std::string& warning : own_warnings_) warn(warning);
}

void RealtimeJob::describe(const std::string& command_line, Report& report) const {
  Workspace& workspace = *workspace_;
  std::vector<std::string> warnings = workspace.warnings();
  warnings.insert(warnings.end(), own_warnings_.begin(), own_warnings_.end());
  report.update({{"subject", fmt::format("{} with {}, preset {}", Path(workspace.options().scene).filename().string(),
                                         method_->label, method_->preset)},
                 {"command", command_line},
                 {"method", method_->info->name},
                 {"preset", method_->preset},
                 {"frames", experiment_.schedule.frames},
                 {"seed", workspace.options().seed},
                 {"ev100", workspace.ev100()},
                 {"at", workspace.time_s()},
                 {"device", workspace.device().name()},
                 {"scene_hash", workspace.scene_hash().at(workspace.time_s())},
                 {"warnings", warnings},
                 {"changed_settings", Report::object()}});
  if (!switches_megalights_off_.empty()) report["megalights_off"] = switches_megalights_off_;
  const Configuration unchanged = preset_for(*method_->info, method_->preset);
  for (const SettingInfo* setting : settings_of(*method_->info)) {
    const double value = method_->settings[*setting];
    report["settings"][setting->name] = value;
    if (value != unchanged[*setting]) report["changed_settings"][setting->name] = value;
  }
}

Simulation RealtimeJob::run(const Inspector& inspector) {
  const std::unique_ptr<RealtimeMethod> method = experiment_.make_method({});
  const auto finish_image = [&](int frame, Simulation& so_far) {
    stamp(frame, so_far.image);
    if (inspector) inspector(*method, so_far.image);
  };
  Simulation simulation = simulate(*experiment_.scene, *experiment_.opaque_pass, *method, experiment_.schedule,
                                   {.after_image = finish_image, .progress = experiment_.progress});
  tell_how_it_went(simulation);
  return simulation;
}

}  // namespace lightproof
