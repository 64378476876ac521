// Whether a capture lies as its reference does.
#pragma once

#include <optional>

#include "analysis/signal.h"

namespace lightproof::internal {

// What was done to the test image: it was flipped, and then moved.
struct Misalignment {
  bool is_upside_down = false, is_mirrored = false;
  Int2 shift_pixels;  // to the right, and down

  // The words follow "the test is", as in "flipped upside down".
  std::string describe() const;
};

// An image at ever halved sizes, on a scale that does not depend on its exposure.
struct Pyramid {
  // The pixels `left_out` take no part in any match.
  explicit Pyramid(const Signal& luminance, std::span<const uint32_t> left_out = {});

  struct Level {
    float at(Int2 p) const { return lightness[static_cast<size_t>(p.y) * size.x + p.x]; }

    Int2 size;
    std::vector<float> lightness;  // NaN where it is left out
  };
  double usual_luminance;
  std::vector<Level> levels;  // from the image's own size down
};

// Holds test images against one reference.
class AlignmentCheck {
 public:
  // `background` lists the reference's pixels that show no surface.
  AlignmentCheck(const Image& reference, std::span<const uint32_t> background);

  // There is one only if the test matches the reference far better that way than as they lie.
  std::optional<Misalignment> find(const Image& test) const;

 private:
  Pyramid whole_;
  std::optional<Pyramid> surfaces_;  // without the background, if there is any
};

}  // namespace lightproof::internal
