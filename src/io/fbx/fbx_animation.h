// This file finds what animates a property of an FBX object.
#pragma once

#include "io/fbx/fbx_document.h"

namespace lightproof::internal {

// Returns the track of a property with one number or three. It is `rest` throughout if nothing drives it.
Track read_fbx_track(const FbxDocument& document, const FbxObject& object, std::string_view property,
                     const std::vector<double>& rest);

// Warns if one of these properties is animated, since the scene can only hold them still.
void warn_of_fbx_animation(const FbxDocument& document, const FbxObject& object,
                           std::initializer_list<std::string_view> properties);

// A switch is a track that steps between 0 and 1. This returns the one that is on where a track's keys are positive.
Track switch_of(const Track& track);
Track both_switches(const Track& a, const Track& b);
inline bool is_ever_on(const Track& on) { return on.varies() || on.number_at(0, 1) != 0; }

}  // namespace lightproof::internal
