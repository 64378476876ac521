// The real-time methods' settings. A table declares each one once: its name, defaults, range and meaning.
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

// A member of one of the plain structs that kernels read their settings from.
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

  double value_in(std::string_view preset) const;

  std::string name;
  SettingField field;
  double default_value = 0;       // in Unreal 5.8
  std::optional<double> in_ue57;  // where Unreal 5.7 differs
  std::optional<double> neutral;  // the value at which it causes no bias; none if it never causes any
  Range range;
  std::vector<int> choices;  // the only values allowed, unless the list is empty
  std::string cause;         // the ledger's name for the bias that it controls
  std::string help;
};

using SettingTable = std::span<const SettingInfo>;

std::vector<std::string> preset_names();
std::vector<std::string> quality_names();

// These two throw InputError. A number is spelt as Unreal takes it, so "True" is 1.
double parse_number(std::string_view name, std::string_view text);
double parse_value(const SettingInfo& info, std::string_view text);
// "NAME=VALUE"
std::string assignment(std::string_view name, double value);

// A value for each setting of some tables.
class Configuration {
 public:
  Configuration() = default;
  Configuration(std::span<const SettingTable> tables, std::string_view preset);

  const std::vector<const SettingInfo*>& settings() const { return in_order_; }
  double operator[](const SettingInfo& info) const { return values_.at(&info); }
  void set(const SettingInfo& info, double value);

  // Names ignore letter case, and may leave out their first parts, such as "r.MegaLights.". Null if there is none such.
  const SettingInfo* find(std::string_view name) const;
  std::string why_not_a_setting(std::string_view name) const;

  // These three throw InputError.
  const SettingInfo& at(std::string_view name) const;
  void assign(std::span<const std::string> assignments);
  Configuration with(std::span<const std::string> assignments) const;

  void apply_quality(std::string_view level);
  // The assignments that take away a cause of bias; none if it is not there.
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
