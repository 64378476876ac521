// This file paints false-colour maps.
// Both scales change steadily in lightness, so a reader need not tell red from green.
#pragma once

#include "core/image.h"

namespace lightproof::internal {

struct ColorScale {
  std::vector<Rgb> stops;  // The stops are in sRGB, and evenly spaced.
  float low = 0, high = 1;

  // This scale is blue for too dark and orange for too bright, over a round range that holds most of the values.
  static ColorScale diverging(std::span<const float> values);
  static ColorScale sequential(std::span<const float> values);

  Image paint(Int2 size, std::span<const float> values) const;
};

}  // namespace lightproof::internal
