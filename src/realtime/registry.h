// The list of real-time methods.
#pragma once

#include <list>

#include "realtime/method.h"

namespace lightproof::internal {

inline constexpr const char* kDefaultMethod = "megalights";

// Throws InputError if the name is taken.
void add_method(MethodInfo method);

// A method's own file defines one of these, and no other file need know of the method.
struct MethodRegistration {
  explicit MethodRegistration(MethodInfo (*describe)()) { add_method(describe()); }
};

// The default comes first, and the others follow by name.
const std::list<MethodInfo>& methods();
// Throws InputError.
const MethodInfo& find_method(std::string_view name);

// The size that a game renders at, before it upscales to `shown`.
Int2 rendered_size(Int2 shown, const Configuration& settings);

// Of every method, so that one file of settings serves all, at a preset's values for `method`.
Configuration preset_for(const MethodInfo& method, std::string_view preset);

// Those that it reads.
std::vector<const SettingInfo*> settings_of(const MethodInfo& method);

}  // namespace lightproof::internal
