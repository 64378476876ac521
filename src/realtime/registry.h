// The registry lists the real-time methods.
#pragma once

#include <list>

#include "realtime/method.h"

namespace lightproof::internal {

inline constexpr const char* kDefaultMethod = "megalights";

// Throws InputError if the name is taken.
void add_method(MethodInfo method);

// A method's own file defines one registration, so that no other file need know of the method.
struct MethodRegistration {
  explicit MethodRegistration(MethodInfo (*describe)()) { add_method(describe()); }
};

// Returns the default method first, and then the others by name.
const std::list<MethodInfo>& methods();
// Throws InputError if no method has the name.
const MethodInfo& find_method(std::string_view name);

// Returns the size that a game renders at, before it upscales to `shown`.
Int2 rendered_size(Int2 shown, const Configuration& settings);

// Returns a preset's values for `method`. They cover every method's settings, so that one settings file serves all.
Configuration preset_for(const MethodInfo& method, std::string_view preset);

// Returns the settings that the method reads.
std::vector<const SettingInfo*> settings_of(const MethodInfo& method);

}  // namespace lightproof::internal
