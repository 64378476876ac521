#include "realtime/methods.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "realtime/clustered/clustered.h"
#include "realtime/megalights/megalights.h"
#include "realtime/probes/probes.h"
#include "realtime/restir/restir.h"

namespace lightproof {
namespace {

struct ViewSettings {
  double screen_percentage;
};

// These belong to no method, since all the methods of a study share one truth.
SettingTable view_settings() {
  static const std::vector<SettingInfo> table{
      {"r.ScreenPercentage", &ViewSettings::screen_percentage, 100, 100, kHarmless, -1, 400, "",
       "Render at this percentage of the scene's size, or of `--size`; 0 or less stands for 100"}};
  return table;
}

}  // namespace

Int2 rendered_size(Int2 shown, const Configuration& settings) {
  const double percentage = settings.get<ViewSettings>().screen_percentage;
  if (percentage <= 0) return shown;
  const auto scaled = [&](int side) { return static_cast<int>(std::ceil(side * percentage / 100)); };
  const Int2 size{scaled(shown.x), scaled(shown.y)};
  if (max(size.x, size.y) > kMaxImageSide)
    throw InputError(fmt::format("r.ScreenPercentage={} takes the image past the limit of {} pixels a side", percentage,
                                 kMaxImageSide));
  return size;
}

const std::vector<MethodInfo>& methods() {
  static const std::vector<MethodInfo> all{megalights::describe(), clustered::describe(), restir::describe_direct(),
                                           restir::describe_indirect(), probes::describe()};
  return all;
}

const MethodInfo& find_method(std::string_view name) {
  std::vector<std::string> names;
  for (const MethodInfo& method : methods()) {
    if (names.emplace_back(method.name) == name) return method;
  }
  throw InputError(fmt::format("--method cannot be \"{}\". {}", name, suggest(name, names)));
}

Configuration preset_for(const MethodInfo& method, std::string_view preset) {
  std::vector<SettingTable> tables{view_settings()};
  for (const MethodInfo& each : methods()) tables.insert(tables.end(), each.tables.begin(), each.tables.end());
  const Configuration settings(tables, preset);
  return preset == "unbiased" ? settings : settings.with(method.defaults);
}

std::vector<const SettingInfo*> settings_of(const MethodInfo& method) {
  std::vector<const SettingInfo*> settings;
  for (const SettingTable& table : method.tables) {
    for (const SettingInfo& info : table) settings.push_back(&info);
  }
  return settings;
}

}  // namespace lightproof
