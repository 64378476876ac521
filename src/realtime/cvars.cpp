#include "realtime/cvars.h"

#include <OpenImageIO/strutil.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "core/error.h"

namespace lightproof::internal {
namespace {

namespace strings = OIIO::Strutil;

// A translation maps a variable to a setting of another name.
struct Translation {
  const char* variable;
  const char* setting;
  double (*convert)(double) = [](double value) { return value; };
};

const Translation* translation_of(const std::string& name) {
  static const std::vector<Translation> table{
      {"r.MegaLights.DownsampleFactor", "r.MegaLights.DownsampleMode",
       [](double factor) { return factor > 1 ? 2.0 : 0; }},
      {"r.MegaLights.Volume.DownsampleFactor", "r.MegaLights.Volume.DownsampleMode",
       [](double factor) { return factor > 1 ? 1.0 : 0; }},
      {"r.MegaLights.Sampling.MinSampleWeight", "r.MegaLights.MinSampleWeight"},
      // One of Unreal's pages has four times the texels of ours.
      {"r.Shadow.Virtual.MaxPhysicalPages", "lightproof.ShadowMaps.MaxPages", [](double pages) { return 4 * pages; }},
      {"r.Shadow.Virtual.ResolutionLodBiasLocal", "lightproof.ShadowMaps.LodBias"},
      {"r.Shadow.Virtual.SMRT.SamplesPerRayLocal", "lightproof.ShadowMaps.SamplesPerRay",
       [](double samples) { return std::max(samples, 1.0); }},
      {"r.Shadow.Virtual.Cache", "lightproof.ShadowMaps.Cache"},
      {"r.RayTracing.Culling.Radius", "lightproof.CullDistance"},
      {"r.RayTracing.Culling.Angle", "lightproof.CullAngle"}};
  const auto found =
      std::ranges::find_if(table, [&](const Translation& row) { return strings::iequals(row.variable, name); });
  return found == table.end() ? nullptr : &*found;
}

std::string with_todays_prefix(const std::string& name) {
  constexpr std::string_view kOld = "r.ManyLights";
  return strings::istarts_with(name, kOld) ? "r.MegaLights" + name.substr(kOld.size()) : name;
}

bool is_megalights_switch(const std::string& name) {
  return std::ranges::any_of(
      std::array{"", ".Allow", ".Allowed", ".Enable", ".EnableForProject", ".Supported"},
      [&](const char* end) { return strings::iequals(name, std::string("r.MegaLights") + end); });
}

bool is_own(const std::string& name) {
  return strings::icontains(name, "MegaLight") || strings::istarts_with(name, "lightproof.");
}

// Returns whether the variable is in a family that acts on direct lighting, its exposure, or the image's size.
bool changes_the_image(const std::string& name) {
  constexpr std::array kFamilies{"r.RayTracing",
                                 "r.Shadow",
                                 "r.ContactShadows",
                                 "r.VolumetricFog",
                                 "r.Fog",
                                 "r.Forward",
                                 "r.LightFunction",
                                 "r.LightMaxDrawDistance",
                                 "r.MinScreenRadiusForLights",
                                 "r.TranslucencyLightingVolume",
                                 "r.ScreenPercentage",
                                 "r.SecondaryScreenPercentage",
                                 "r.DynamicRes",
                                 "r.Substrate",
                                 "r.EyeAdaptation",
                                 "r.ExposureOffset",
                                 "r.DefaultFeature.AutoExposure"};
  return std::ranges::any_of(kFamilies, [&](const char* family) { return strings::istarts_with(name, family); });
}

class CvarReader {
 public:
  explicit CvarReader(Configuration& settings) : settings_(&settings) {}

  void apply(const ConsoleVariable& variable) {
    const std::string name = with_todays_prefix(variable.name);
    const SettingInfo* info = setting_for(name);
    if (info == nullptr && !is_megalights_switch(name)) {
      if (is_own(name)) {
        remarks_.warnings.push_back(variable.place + ": ignored: " + settings_->why_not_a_setting(name));
      } else if (changes_the_image(name)) {
        not_modelled_[strings::lower(name)] = variable;
      }
      return;
    }
    if (variable.value.empty()) {
      remarks_.warnings.push_back(fmt::format("{}: ignored: {} has no value", variable.place, variable.name));
      return;
    }
    has_set_any_ = true;
    if (info == nullptr) {
      switches_[strings::lower(name)] = parse_number(variable.name, variable.value) == 0
                                            ? fmt::format("{}={}, in {}", variable.name, variable.value, variable.place)
                                            : "";
      return;
    }
    const Translation* translation = translation_of(name);
    settings_->set(*info, parse_value(*info, translation != nullptr ? fmt::to_string(translation->convert(
                                                                          parse_number(variable.name, variable.value)))
                                                                    : variable.value));
    translations_.erase(info->name);
    if (!strings::iequals(variable.name, info->name) && (translation != nullptr || name != variable.name)) {
      translations_[info->name] = fmt::format("{}: {}={} is taken as {}", variable.place, variable.name, variable.value,
                                              assignment(info->name, (*settings_)[*info]));
    }
  }

  // Warns of the variables that would have mattered, had they applied.
  void pass_over(const std::vector<ConsoleVariable>& variables, const std::string& why) {
    std::vector<std::string> places;
    for (const ConsoleVariable& variable : variables) {
      const std::string name = with_todays_prefix(variable.name);
      if (setting_for(name) != nullptr || is_megalights_switch(name))
        places.push_back(fmt::format("{} ({})", variable.name, variable.place));
    }
    if (!places.empty()) remarks_.warnings.push_back(fmt::format("not applied, {}: {}", why, some_of(places, 5)));
  }

  CvarRemarks finish(bool had_files) {
    std::vector<std::string> unheeded;
    unheeded.reserve(not_modelled_.size());
    for (const auto& [name, variable] : not_modelled_) unheeded.push_back(variable.name + '=' + variable.value);
    if (!unheeded.empty())
      remarks_.warnings.push_back(
          fmt::format("not modelled, though the game's image may depend on it: {}", fmt::join(unheeded, ", ")));
    for (const auto& [name, where] : switches_) {
      if (!where.empty()) remarks_.switches_megalights_off = where;
    }
    for (const auto& [name, sentence] : translations_) remarks_.translations.push_back(sentence);
    if (had_files && !has_set_any_)
      remarks_.warnings.emplace_back(
          "at this quality and profile, the console files set nothing that Lightproof models");
    return remarks_;
  }

 private:
  const SettingInfo* setting_for(const std::string& name) const {
    const Translation* translation = translation_of(name);
    return settings_->find(translation != nullptr ? translation->setting : name);
  }

  static std::string some_of(std::span<const std::string> items, size_t most) {
    return fmt::format("{}{}", fmt::join(items.first(std::min(items.size(), most)), ", "),
                       items.size() > most ? fmt::format(" and {} more", items.size() - most) : "");
  }

  Configuration* settings_;
  CvarRemarks remarks_;
  // These maps are keyed by name, since only the last value of each variable counts.
  std::map<std::string, ConsoleVariable> not_modelled_;
  std::map<std::string, std::string> switches_, translations_;
  bool has_set_any_ = false;
};

}  // namespace

CvarRemarks apply_cvars(Configuration& settings, const std::vector<ConsoleFile>& files, const ConsoleChoice& choice) {
  const AppliedVariables applied = variables_in_effect(files, choice);
  settings.apply_quality(applied.shadow_quality);
  CvarReader reader(settings);
  for (const ConsoleVariable& variable : applied.variables) {
    try {
      reader.apply(variable);
    } catch (const InputError& error) {
      throw InputError(variable.place + ": " + error.what());
    }
  }
  reader.pass_over(applied.unread, "since a game reads no console variables from that section");
  reader.pass_over(applied.of_profiles, "since no device profile was chosen");
  reader.pass_over(applied.of_likely_parents, "since no BaseProfileName makes that profile a parent of the chosen one");
  return reader.finish(!files.empty());
}

}  // namespace lightproof::internal
