// This file defines the real-time methods' settings. A table declares each once: its name, defaults, range and meaning.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace lightproof::internal {

inline constexpr double kNoLimit = 1e30;
inline constexpr float kMetresPerCm = 0.01f;

// A field refers to a member of one of the plain structs that kernels read their settings from.
struct SettingField {
  SettingField() = default;
  template <class Struct, class T>
  SettingField(T Struct::* member)
      : owner(&typeid(Struct)),
        is_whole(std::is_integral_v<T>),
        set([member](void* target, double value) { static_cast<Struct*>(target)->*member = static_cast<T>(value); }) {}

  const std::type_info* owner = &typeid(void);
  bool is_whole = false;
  std::function<void(void* target, double value)> set;
};

struct SettingInfo {
  struct Range {
    double low = 0, high = kNoLimit;
  };

  // A guess is a detail of the engine that no source confirms. A sensible engine could have any value in its range.
  struct Guess {
    double low = 0, high = 0;
    std::string cause;  // The guess mainly moves this cause's share of the ledger.
    std::string reason;
  };

  double value_in(std::string_view preset) const;

  std::string name;
  SettingField field;
  double default_value = 0;       // This is the default in Unreal 5.8.
  std::optional<double> in_ue57;  // This is set where Unreal 5.7's default differs.
  // The setting causes no bias at this value. It is empty if the setting never causes any.
  std::optional<double> neutral;
  Range range;
  std::vector<int> choices;  // Only these values are allowed, unless the list is empty.
  std::string cause;         // This is the ledger's name for the bias that the setting controls.
  std::string help;
  std::optional<Guess> guess;
};

using Guess = SettingInfo::Guess;

using SettingTable = std::span<const SettingInfo>;

std::vector<std::string> preset_names();
std::vector<std::string> quality_names();

// Both parsers throw InputError at a bad value. A number is spelt as Unreal takes it, so "True" is 1.
double parse_number(std::string_view name, std::string_view text);
double parse_value(const SettingInfo& info, std::string_view text);
// Returns "NAME=VALUE".
std::string assignment(std::string_view name, double value);

// A configuration holds a value for each setting of some tables.
class Configuration {
 public:
  Configuration() = default;
  Configuration(std::span<const SettingTable> tables, std::string_view preset);

  const std::vector<const SettingInfo*>& settings() const { return in_order_; }
  double operator[](const SettingInfo& info) const { return values_.at(&info); }
  void set(const SettingInfo& info, double value);

  // Returns the setting, or null unless exactly one matches. Names ignore letter case, and may leave out their first
  // parts, such as "r.MegaLights.".
  const SettingInfo* find(std::string_view name) const;
  std::string why_not_a_setting(std::string_view name) const;

  // These three functions throw InputError at a bad name or value.
  const SettingInfo& at(std::string_view name) const;
  void assign(std::span<const std::string> assignments);
  Configuration with(std::span<const std::string> assignments) const;

  void apply_quality(std::string_view level);
  // Returns the assignments that take away a cause of bias. There are none if its settings are already neutral.
  std::vector<std::string> to_neutralise(std::string_view cause) const;
  Configuration with_neutral(std::string_view cause) const { return with(to_neutralise(cause)); }

  template <class Struct>
  Struct get() const {
    Struct result{};
    for (const auto& [info, value] : values_) {
      if (*info->field.owner == typeid(Struct)) info->field.set(&result, value);
    }
    return result;
  }

 private:
  std::vector<const SettingInfo*> in_order_;
  std::map<const SettingInfo*, double> values_;
};

}  // namespace lightproof::internal
