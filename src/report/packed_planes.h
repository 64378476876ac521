// This file packs high-range pictures small enough for a page to carry. page/pictures.js unpacks them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/vector.h"

namespace lightproof::internal {

// A value is stored as the whole number nearest asinh(value / floor) / step. Its error is up to half a step times the
// value, or times the floor if the value is smaller.
struct Quantiser {
  float floor = 1;
  float step = 0.01f;
};

// Packs one plane, or three for a colour, and returns Base64.
std::string pack_planes(Int2 size, std::span<const std::span<const float>> planes, Quantiser quantiser);

}  // namespace lightproof::internal
