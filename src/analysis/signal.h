// An image as the statistics see it: one number for each pixel, and what is known of its variance.
// Emission is left out. It is the same whatever the method, and would only dilute its errors.
#pragma once

#include "core/component.h"

namespace lightproof::internal {

struct Signal {
  Signal() = default;
  explicit Signal(const Image& image, const Component& component = luminance_component());

  // What the square of a relative error at this pixel is divided by, if this is the reference.
  double error_scale(size_t pixel) const { return relative_error_scale(value[pixel], image_mean); }
  double variance_at(size_t pixel) const { return variance.empty() ? 0 : variance[pixel]; }

  // These pixels alone, as one row. The runs' means there are not known.
  Signal part(std::span<const uint32_t> pixels) const;

  Int2 size;
  std::vector<float> value;
  std::vector<float> variance;    // of `value`; empty if the image does not say
  std::vector<float> noise;       // of one run; likewise
  std::vector<double> run_means;  // likewise
  double mean = 0;
  double image_mean = 0;  // which differs for a part
};

// The luminance that a viewer sees, which unlike a component's includes emission. It has no variance.
Signal whole_luminance(const Image& image);

// The mean and variance of each pixel over runs, by Welford's update.
class Moments {
 public:
  void add(std::span<const float> run);
  Signal signal(Int2 size) const;

 private:
  std::vector<float> mean_, squares_;
  std::vector<double> run_means_;
};

// The means of squares of `side` pixels, in rows.
std::vector<float> block_means(std::span<const float> values, Int2 size, int side);
inline Int2 size_in_blocks(Int2 size, int side) { return {divide_up(size.x, side), divide_up(size.y, side)}; }

}  // namespace lightproof::internal
