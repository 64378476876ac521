// A Clip is one of a model file's named animations.
#pragma once

#include <map>
#include <span>

#include "scene/animation.h"

namespace lightproof::internal {

struct Clip {
  // The first three belong to a node, and the last five to a light.
  enum class Property : uint8_t {
    kTranslation,
    kRotation,
    kScale,
    kMorphWeight,
    kIntensity,
    kColor,
    kRange,
    kInnerAngle,
    kOuterAngle
  };

  std::string name;
  // The key's number is that of the model's node, morph weight or light.
  std::map<std::pair<Property, int>, Track> tracks;
};

// Returns the first clip, and each later one that drives nothing that is already driven. Exporters write a clip for
// each object of a level, which must all play, and one for each action of a character, which must not.
std::vector<const Clip*> default_clips(std::span<const Clip> clips);

}  // namespace lightproof::internal
