// The list of real-time methods.
#pragma once

#include "realtime/method.h"

namespace lightproof {

const std::vector<MethodInfo>& methods();
// Throws InputError.
const MethodInfo& find_method(std::string_view name);

// The size that a game renders at, before it upscales to `shown`.
Int2 rendered_size(Int2 shown, const Configuration& settings);

// Of every method, so that one file of settings serves all, at a preset's values for `method`.
Configuration preset_for(const MethodInfo& method, std::string_view preset);

// Those that it reads.
std::vector<const SettingInfo*> settings_of(const MethodInfo& method);

}  // namespace lightproof
