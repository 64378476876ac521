// This file finds a level's sky domes. They cast no shadows in the game, but the glTF export does not say so.
#pragma once

#include "scene/scene.h"

namespace lightproof::internal {

// Returns the names of their nodes.
std::set<std::string> find_sky_domes(const Scene& level);

}  // namespace lightproof::internal
