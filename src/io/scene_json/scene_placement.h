// This file reads what a scene file's camera, objects and lights share: keyframes, aim, arrays and channels.
#pragma once

#include <functional>

#include "io/json_value.h"
#include "scene/scene.h"

namespace lightproof::internal {

// Checks the times and keys of an entry's "keyframes".
void check_keyframes(const JsonValue& entry, std::vector<std::string> animated_keys);

// Returns the track that an entry's keyframes give `key`, or else the entry's own value, or else an empty track.
Track read_track(const JsonValue& entry, const std::string& key, const std::function<KeyValue(const JsonValue&)>& read);

Track read_vector_track(const JsonValue& entry, const std::string& key);

// Returns a node at "position" that faces "direction" or "look_at", with "up" above it.
Node read_viewpoint(const JsonValue& entry, std::optional<Double3> default_direction);

// Returns the offsets of the copies that "array" asks for, or a single zero offset if it is absent.
std::vector<Double3> read_array_offsets(const JsonValue& array, int limit);

// Appends `node`, moved by `offset`.
int append_moved(Scene& scene, Node node, const Double3& offset);

uint8_t read_channels(const JsonValue& channels);

// Returns the index of the light group with this name, which is added if it is new, or kNone if `name` is absent.
int read_light_group(const JsonValue& name, Scene& scene);

}  // namespace lightproof::internal
