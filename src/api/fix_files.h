// These functions write out the advice that held, so that a user can take it.
#pragma once

#include "analysis/change.h"
#include "api/realtime_plan.h"

namespace lightproof::internal {

// Returns console variables that give the method's own settings with the change.
std::string fixes_ini(const Change& change, const ChosenMethod& method);

// Returns the scene's file with the lights edited, and with paths that start from `folder`. The scene must have a text.
std::string fixed_scene(const Change& change, const Scene& scene, const Path& folder);

}  // namespace lightproof::internal
