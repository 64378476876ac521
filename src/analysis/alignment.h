// Whether a capture lies as its reference does.
#pragma once

#include <optional>

#include "analysis/signal.h"

namespace lightproof {

// What was done to the test image: it was flipped, and then moved.
struct Misalignment {
  bool is_upside_down = false, is_mirrored = false;
  Int2 shift_pixels;  // to the right, and down

  // The words follow "the test is", as in "flipped upside down".
  std::string describe() const;
};

// An image at ever halved sizes, on a scale that does not depend on its exposure.
class Pyramid {
 public:
  explicit Pyramid(const Signal& luminance);

  struct Level {
    float at(Int2 p) const { return lightness[static_cast<size_t>(p.y) * size.x + p.x]; }

    Int2 size;
    std::vector<float> lightness;
  };
  double usual_luminance;
  std::vector<Level> levels;  // from the image's own size down
};

// There is one only if the test matches the reference far better that way than as they lie.
std::optional<Misalignment> find_misalignment(const Pyramid& reference, const Pyramid& test);

}  // namespace lightproof
