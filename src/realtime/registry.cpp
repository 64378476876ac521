#include "realtime/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "core/error.h"

namespace lightproof::internal {
namespace {

struct ViewSettings {
  double screen_percentage;
};

// These settings belong to no method, since all the methods of a study share one reference.
SettingTable view_settings() {
  static const std::vector<SettingInfo> table{
      {.name = "r.ScreenPercentage",
       .field = &ViewSettings::screen_percentage,
       .default_value = 100,
       .range = {-1, 400},
       .help = "Render at this percentage of the scene's size, or of the size given; 0 or less stands for 100"}};
  return table;
}

// A list keeps its elements in place, so a running job's method outlasts a later registration.
std::list<MethodInfo>& registered() {
  static std::list<MethodInfo> all;
  return all;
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

void add_method(MethodInfo method) {
  std::list<MethodInfo>& all = registered();
  if (std::ranges::count(all, method.name, &MethodInfo::name) > 0)
    throw InputError(fmt::format("there is already a method \"{}\"", method.name));
  all.push_back(std::move(method));
  // Files register in no fixed order.
  all.sort([](const MethodInfo& a, const MethodInfo& b) {
    return std::pair(a.name != kDefaultMethod, a.name) < std::pair(b.name != kDefaultMethod, b.name);
  });
}

const std::list<MethodInfo>& methods() { return registered(); }

const MethodInfo& find_method(std::string_view name) {
  std::vector<std::string> names;
  for (const MethodInfo& method : methods()) {
    if (names.emplace_back(method.name) == name) return method;
  }
  throw InputError(fmt::format("there is no method \"{}\". {}", name, suggest(name, names)), "method");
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

}  // namespace lightproof::internal
