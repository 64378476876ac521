// This file takes quantiles over an image's pixels, which a few wild pixels cannot sway.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "analysis/signal.h"
#include "core/parallel.h"

namespace lightproof::internal {

// The median is the typical pixel's value, and the worst twentieth of the pixels exceed `p95`.
struct Quantiles {
  double median = 0, p95 = 0;
};

// Returns the value that `share` of the values lie below, or 0 if there are none. It reorders the values.
double quantile(std::span<float> values, double share);
Quantiles quantiles_of(std::vector<float> values);

// Returns every index below `count` or, in a large image, an even scatter that gives the same quantiles more cheaply.
std::vector<uint32_t> scattered_indices(size_t count);

// Returns `term(pixel)` for each of the pixels.
template <class Term>
std::vector<float> gather(std::span<const uint32_t> pixels, const Term& term) {
  return parallel_map(pixels.size(), [&](size_t i) { return term(pixels[i]); });
}

// Returns how bright an image is where it is not black. The brightest twentieth of the pixels count only as much as the
// dimmest of them, so that highlights do not decide the level.
double usual_level(const Signal& signal);

// This class picks the pixels of a reference that have enough light for a relative error to matter.
class LitPixels {
 public:
  // `reference` must outlive this object. A `region` limits the scatter to its own pixels.
  explicit LitPixels(const Signal& reference, std::span<const uint32_t> region = {});

  bool has(size_t pixel) const { return reference_->value[pixel] > threshold_; }
  std::span<const uint32_t> scatter() const { return scatter_; }

 private:
  const Signal* reference_;
  double threshold_;
  std::vector<uint32_t> scatter_;
};

}  // namespace lightproof::internal
