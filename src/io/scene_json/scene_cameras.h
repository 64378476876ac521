// These functions read a scene file's cameras, and choose among them and those of its models.
#pragma once

#include "io/json_value.h"
#include "scene/scene.h"

namespace lightproof::internal {

// Adds the cameras under the keys "camera" and "cameras". Call it before any model is placed, so that they come first.
void read_cameras(const JsonValue& root, Scene& scene);

// Gives each camera a name of its own, and moves the one called `name` to the front. An empty name keeps the first.
// Throws InputError if there is no such camera.
void choose_camera(const std::string& name, Scene& scene);

}  // namespace lightproof::internal
