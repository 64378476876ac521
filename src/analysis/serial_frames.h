// Whether images that were given as independent runs are in truth consecutive frames of one.
#pragma once

#include "analysis/quantiles.h"

namespace lightproof::internal {

// A temporal filter makes each frame's blotches much like the last one's. Independent runs all differ alike.
class SerialFrames {
 public:
  explicit SerialFrames(const Signal& reference);

  void add(std::span<const float> luminance);
  // It takes three images to tell, of about 200x100 pixels or more.
  bool are_consecutive() const;

 private:
  Int2 size_;
  Signal blocks_;  // of the reference
  std::vector<uint32_t> lit_blocks_;
  std::vector<float> first_, last_;
  std::vector<double> steps_;  // how far each image's blotches are from those of the one before
};

}  // namespace lightproof::internal
