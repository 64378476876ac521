// A signal is an image as the statistics see it: one number for each pixel, and what is known of its variance.
//
// Emission is left out. It is the same whatever the method, and would only dilute the method's errors.
#pragma once

#include "core/component.h"

namespace lightproof::internal {

struct Signal {
  Signal() = default;
  explicit Signal(const Image& image, const Component& component = luminance_component());

  // Returns what a squared error at the pixel is divided by to make it relative, if this signal is the reference.
  double error_scale(size_t pixel) const { return relative_error_scale(value[pixel], image_mean); }
  double variance_at(size_t pixel) const { return variance.empty() ? 0 : variance[pixel]; }

  // Returns a signal of these pixels alone, as one row. It has no run means.
  Signal part(std::span<const uint32_t> pixels) const;

  Int2 size;
  std::vector<float> value;
  std::vector<float> variance;    // This is the variance of `value`, and is empty if the image does not say.
  std::vector<float> noise;       // This is the variance of one run, and may be empty too.
  std::vector<double> run_means;  // Each run has a mean over the image, if the image records them.
  double mean = 0;
  double image_mean = 0;  // This differs from `mean` only for a part.
};

// Returns the luminance that a viewer sees, which unlike a component's includes emission. It has no variance.
Signal whole_luminance(const Image& image);

// This class tracks the mean and variance of each pixel over runs, by Welford's update.
class Moments {
 public:
  void add(std::span<const float> run);
  Signal signal(Int2 size) const;

 private:
  std::vector<float> mean_, squares_;
  std::vector<double> run_means_;
};

// Returns the means of square blocks, `side` pixels wide, in rows.
std::vector<float> block_means(std::span<const float> values, Int2 size, int side);
inline Int2 size_in_blocks(Int2 size, int side) { return {divide_up(size.x, side), divide_up(size.y, side)}; }

}  // namespace lightproof::internal
