// High-range pictures, small enough for a page to carry. page/pictures.js unpacks them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/vector.h"

namespace lightproof::internal {

// A value is stored as the whole number nearest asinh(value / floor) / step: to a relative half step, or to that much
// of the floor where it is smaller.
struct Quantiser {
  float floor = 1;
  float step = 0.01f;
};

// One plane, or three for a colour; as Base64.
std::string pack_planes(Int2 size, std::span<const std::span<const float>> planes, Quantiser quantiser);

}  // namespace lightproof::internal
