// An MtlMap is what follows a keyword such as map_Kd: the name of an image, and options for it.
#pragma once

#include <optional>
#include <string>

#include "core/vector.h"

namespace lightproof::internal {

struct MtlMap {
  std::string image;
  Float2 scale{1, 1}, offset;
  bool clamps = false;
  float bump_multiplier = 1;
  float base = 0, gain = 1;  // The map's value is base + gain x texel.
  std::optional<uint8_t> channel;
};

// Throws InputError, which does not name the file, if an option lacks its value.
MtlMap parse_mtl_map(std::string_view text);

}  // namespace lightproof::internal
