#include "api/realtime_plan.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "api/limits.h"
#include "io/files.h"

namespace lightproof::internal {

std::vector<std::string> ChosenMethod::assignments(const std::optional<std::string>& against_preset) const {
  const Configuration unchanged = preset_for(*info, against_preset.value_or(preset));
  std::vector<std::string> changes;
  for (const SettingInfo* setting : settings_of(*info)) {
    if (!against_preset || settings[*setting] != unchanged[*setting])
      changes.push_back(assignment(setting->name, settings[*setting]));
  }
  return changes;
}

std::vector<const SettingInfo*> ChosenMethod::guesses() const {
  std::vector<const SettingInfo*> all = settings_of(*info);
  std::erase_if(
      all, [&](const SettingInfo* setting) { return !setting->guess || settings[*setting] != setting->default_value; });
  return all;
}

RealtimePlan::RealtimePlan(const lightproof::Scene& scene, const RealtimeOptions& options, int runs,
                           const Messenger& messenger, const std::vector<std::string>& other_methods)
    : schedule{
          .frames = options.frames, .runs = runs, .seed = options.seed, .frames_per_second = options.frames_per_second},
      setup{options.seed, options.at_s, schedule.natural_end_s()},
      inputs(scene.data()->files) {
  check_clock(options.frames, options.frames_per_second, options.at_s);
  check_range("runs", runs, 1, 1e6);
  if (!options.quality.empty()) check_choice("quality", "quality level", options.quality, quality_names());
  inputs.insert(options.console_files.begin(), options.console_files.end());
  std::vector<std::string> labels{options.method};
  labels.insert(labels.end(), other_methods.begin(), other_methods.end());
  std::vector<ConsoleFile> files;
  files.reserve(options.console_files.size());
  for (const Path& file : options.console_files) files.push_back({file.string(), read_text(file)});
  std::set<const SettingInfo*> read;
  std::vector<std::string> idle;
  const auto find_idle = [&](const std::vector<std::string>& texts, const auto& heeded, const std::string& by_whom) {
    for (const std::string& text : texts) {
      const SettingInfo& setting = method().settings.at(boost::trim_copy(text.substr(0, text.find('='))));
      if (std::ranges::count(heeded, &setting) == 0)
        idle.push_back(fmt::format("{} has no effect on {}", setting.name, by_whom));
    }
  };
  for (const std::string& label : labels) {
    if (std::ranges::count(labels, label) > 1) throw InputError("the method " + label + " is given twice", "method");
    const size_t colon = label.find(':');
    const MethodInfo& info = find_method(label.substr(0, colon));
    std::vector<std::string> own;
    if (colon != std::string::npos) boost::split(own, label.substr(colon + 1), boost::is_any_of(","));
    Configuration settings = preset_for(info, options.preset);
    remarks = apply_cvars(settings, files, {options.quality, options.device_profile});
    if (chosen.empty()) {
      setup.viewport =
          viewport_for(*scene.data(), rendered_size(scene.data()->size, settings.with(options.settings)), options.crop);
      read.insert(&settings.at("r.ScreenPercentage"));
    }
    chosen.push_back({label, &info, options.preset, settings.with(options.settings).with(own)});
    std::ranges::copy(settings_of(info), std::inserter(read, read.end()));
    find_idle(own, settings_of(info), info.name);
    if (info.answers_for != method().info->answers_for) {
      throw InputError(
          fmt::format("{} and {} cannot be set side by side: one gives direct light, and the other indirect",
                      method().info->name, info.name));
    }
  }
  find_idle(options.settings, read, fmt::to_string(fmt::join(labels, " or ")));
  remarks.warnings.insert(remarks.warnings.end(), idle.begin(), idle.end());
  for (const std::string& sentence : remarks.translations) messenger.tell(sentence);
}

}  // namespace lightproof::internal

namespace lightproof {

std::vector<std::string> list_methods() {
  std::vector<std::string> names;
  for (const internal::MethodInfo& info : internal::methods()) names.push_back(info.name);
  return names;
}

std::vector<std::string> list_presets() { return internal::preset_names(); }

std::vector<std::string> list_quality_levels() { return internal::quality_names(); }

std::vector<SettingSummary> list_settings() {
  const internal::Configuration all = preset_for(internal::methods().front(), list_presets().front());
  std::vector<SettingSummary> summaries;
  for (const internal::SettingInfo* info : all.settings()) {
    summaries.push_back({info->name, info->help});
    for (const std::string& preset : list_presets()) summaries.back().by_preset.push_back(info->value_in(preset));
    if (const auto& guess = info->guess)
      summaries.back().guess = {guess->low, guess->high, guess->cause, guess->reason};
  }
  return summaries;
}

}  // namespace lightproof
