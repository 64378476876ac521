// This file checks whether a capture is flipped or shifted against its reference.
#pragma once

#include <optional>

#include "analysis/signal.h"

namespace lightproof::internal {

// This says what was done to the test image: it was flipped, and then moved.
struct Misalignment {
  bool is_upside_down = false, is_mirrored = false;
  Int2 shift_pixels;  // Positive shifts go to the right, and down.

  // The words follow "the test is", as in "flipped upside down".
  std::string describe() const;
};

// A pyramid holds an image at ever halved sizes, on a scale that does not depend on its exposure.
struct Pyramid {
  // The pixels `left_out` take no part in any match.
  explicit Pyramid(const Signal& luminance, std::span<const uint32_t> left_out = {});

  struct Level {
    float at(Int2 p) const { return lightness[static_cast<size_t>(p.y) * size.x + p.x]; }

    Int2 size;
    std::vector<float> lightness;  // A pixel that is left out holds NaN.
  };
  double usual_luminance;
  std::vector<Level> levels;  // The first level has the image's own size.
};

// This class checks the alignment of test images against one reference.
class AlignmentCheck {
 public:
  // `background` lists the reference's pixels that show no surface.
  AlignmentCheck(const Image& reference, std::span<const uint32_t> background);

  // Returns a misalignment only if it makes the test match the reference far better than it does already.
  std::optional<Misalignment> find(const Image& test) const;

 private:
  Pyramid whole_;
  std::optional<Pyramid> surfaces_;  // This pyramid leaves out the background, if there is any.
};

}  // namespace lightproof::internal
