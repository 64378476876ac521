// This file reads the "light_edits" of a scene file, which change single lights wherever they came from.
#pragma once

#include "io/json_value.h"
#include "scene/scene.h"

namespace lightproof::internal {

// Every light of the scene must have its name by now.
void apply_light_edits(const JsonValue& edits, Scene& scene);

}  // namespace lightproof::internal
