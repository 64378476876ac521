// This file detects images that were given as independent runs, but are consecutive frames of one run.
#pragma once

#include "analysis/quantiles.h"

namespace lightproof::internal {

// A temporal filter makes each frame's blotches much like the last one's. Independent runs all differ alike.
class SerialFrames {
 public:
  explicit SerialFrames(const Signal& reference);

  void add(std::span<const float> luminance);
  // Telling needs at least three images, of about 200x100 pixels or more.
  bool are_consecutive() const;

 private:
  Int2 size_;
  Signal blocks_;  // These are the reference's block means.
  std::vector<uint32_t> lit_blocks_;
  std::vector<float> first_, last_;
  std::vector<double> steps_;  // Each step is the distance from one image's blotches to the next one's.
};

}  // namespace lightproof::internal
