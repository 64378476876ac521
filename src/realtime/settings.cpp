#include "realtime/settings.h"

#include <OpenImageIO/strutil.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace lightproof::internal {
namespace {

constexpr std::string_view kUsualPrefix = "r.MegaLights.";

bool is_named(std::string_view full_name, std::string_view given) {
  return OIIO::Strutil::iends_with(std::string(".").append(full_name), std::string(".").append(given));
}

}  // namespace

double parse_number(std::string_view name, std::string_view text) {
  std::string word = OIIO::Strutil::lower(text);
  if (word == "true" || word == "on") word = "1";
  if (word == "false" || word == "off") word = "0";
  if (word.ends_with('f') && word.find('.') != std::string::npos) word.pop_back();  // A number may end in f, as in C++.
  if (!OIIO::Strutil::string_is<float>(word))
    throw InputError(fmt::format("{} must be a number, not \"{}\"", name, text));
  return std::min(OIIO::Strutil::stod(word), kNoLimit);
}

double parse_value(const SettingInfo& info, std::string_view text) {
  const auto refuse = [&](const std::string& wanted) {
    return InputError(fmt::format("{} must be {}, not \"{}\"", info.name, wanted, text));
  };
  const double value = parse_number(info.name, text);
  if (!info.choices.empty() && std::ranges::find(info.choices, value) == info.choices.end()) {
    throw refuse(fmt::format("one of {}", fmt::join(info.choices, ", ")));
  }
  if (std::isnan(value) || value < info.range.low || value > info.range.high) {
    throw refuse(info.range.high == kNoLimit ? fmt::format("at least {}", info.range.low)
                                             : fmt::format("from {} to {}", info.range.low, info.range.high));
  }
  if (info.field.is_whole && value != std::floor(value)) throw refuse("a whole number");
  return value;
}

std::string assignment(std::string_view name, double value) { return fmt::format("{}={:.10g}", name, value); }

std::vector<std::string> preset_names() { return {"ue5.8", "ue5.7", "unbiased"}; }

std::vector<std::string> quality_names() { return {"low", "medium", "high", "epic", "cinematic"}; }

double SettingInfo::value_in(std::string_view preset) const {
  if (preset == "ue5.7") return in_ue57.value_or(default_value);
  return preset == "unbiased" ? neutral.value_or(default_value) : default_value;
}

Configuration::Configuration(std::span<const SettingTable> tables, std::string_view preset) {
  if (std::ranges::count(preset_names(), preset) == 0)
    throw InputError(fmt::format("there is no preset \"{}\". {}", preset, suggest(preset, preset_names())));
  for (const SettingTable& table : tables) {
    for (const SettingInfo& info : table) set(info, info.value_in(preset));
  }
}

void Configuration::set(const SettingInfo& info, double value) {
  if (values_.insert_or_assign(&info, value).second) in_order_.push_back(&info);
}

const SettingInfo* Configuration::find(std::string_view name) const {
  for (const std::string& given : {std::string(kUsualPrefix).append(name), std::string(name)}) {
    const auto answers = [&](const SettingInfo* info) { return is_named(info->name, given); };
    if (std::ranges::count_if(in_order_, answers) == 1) return *std::ranges::find_if(in_order_, answers);
  }
  return nullptr;
}

const SettingInfo& Configuration::at(std::string_view name) const {
  const SettingInfo* info = find(name);
  if (info == nullptr) throw InputError(why_not_a_setting(name));
  return *info;
}

std::string Configuration::why_not_a_setting(std::string_view name) const {
  std::vector<std::string> names;
  std::vector<std::string> alike;
  for (const SettingInfo* info : in_order_) (is_named(info->name, name) ? alike : names).push_back(info->name);
  if (!alike.empty()) return fmt::format("\"{}\" could be {}.", name, fmt::join(alike, " or "));
  const bool has_prefix = OIIO::Strutil::istarts_with(name, "r.") || OIIO::Strutil::istarts_with(name, "lightproof.");
  const std::string hint = suggest(std::string(has_prefix ? "" : kUsualPrefix).append(name), names);
  return fmt::format("\"{}\" is not a setting that Lightproof models. {}", name,
                     hint.starts_with("Did") ? hint : "The manual lists those that it does.");
}

void Configuration::assign(std::span<const std::string> assignments) {
  for (const std::string& text : assignments) {
    const size_t equals = text.find('=');
    if (equals == std::string::npos) throw InputError(fmt::format("\"{}\" is not of the form NAME=VALUE", text));
    const SettingInfo& info = at(std::string(OIIO::Strutil::strip(text.substr(0, equals))));
    set(info, parse_value(info, std::string(OIIO::Strutil::strip(text.substr(equals + 1)))));
  }
}

void Configuration::apply_quality(std::string_view level) {
  if (level == "low" || level == "medium") set(at("NumSamplesPerPixel"), 2);
  if (level == "cinematic") set(at("DownsampleMode"), 0);
}

std::vector<std::string> Configuration::to_neutralise(std::string_view cause) const {
  std::vector<std::string> assignments;
  for (const SettingInfo* info : in_order_) {
    if (info->cause == cause && info->neutral && (*this)[*info] != *info->neutral)
      assignments.push_back(assignment(info->name, *info->neutral));
  }
  return assignments;
}

Configuration Configuration::with(std::span<const std::string> assignments) const {
  Configuration changed = *this;
  changed.assign(assignments);
  return changed;
}

}  // namespace lightproof::internal
