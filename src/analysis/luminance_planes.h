// An image as the statistics see it: luminance, and what is known of its variance.
#pragma once

#include "core/image.h"

namespace lightproof {

struct LuminancePlanes {
  explicit LuminancePlanes(const Image& image);

  // What the square of a relative error at this pixel is divided by, if this is the reference.
  double error_scale(size_t pixel) const { return relative_error_scale(value[pixel], mean); }
  double variance_at(size_t pixel) const { return variance.empty() ? 0 : variance[pixel]; }

  Int2 size;
  std::vector<double> value;
  std::vector<float> variance;  // of `value`; empty if the image does not say
  std::vector<float> noise;     // of one run; likewise
  double mean;
};

}  // namespace lightproof
