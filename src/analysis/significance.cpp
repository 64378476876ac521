#include "analysis/significance.h"

#include "analysis/estimate.h"
#include "core/parallel.h"

namespace lightproof::internal {
namespace {

// A pixel whose runs all missed some rare bright sample is too dark and looks sure of it. Its neighbours' runs did not
// all miss it, so it takes their variance if that is the larger.
std::vector<float> cautious_variance(const Signal& reference, const Signal& test) {
  constexpr int kSide = 4;
  const Int2 blocks = size_in_blocks(reference.size, kSide);
  const std::vector<float> own = parallel_map(test.value.size(), [&](size_t i) {
    return (test.variance[i] + reference.variance_at(i)) / reference.error_scale(i);
  });
  const std::vector<float> averaged = block_means(own, reference.size, kSide);
  return parallel_map(own.size(), [&](size_t i) {
    const Int2 block{static_cast<int>(i % reference.size.x) / kSide, static_cast<int>(i / reference.size.x) / kSide};
    float around = 0;
    for (int k = 0; k < 9; ++k) {
      around += averaged[clamp(block.y + k / 3 - 1, 0, blocks.y - 1) * blocks.x +
                         clamp(block.x + k % 3 - 1, 0, blocks.x - 1)];
    }
    // The floor is for exact images, which still differ by their rounding.
    return max(max(own[i], around / 9), square(1e-4f));
  });
}

}  // namespace

// This follows Benjamini and Hochberg 1995, "Controlling the False Discovery Rate". Each round keeps the pixels that
// would pass if as many were flagged as in the last, and the count falls to their procedure's without sorting.
std::vector<float> significant_bias(const Signal& reference, const Signal& test, double degrees_of_freedom) {
  const std::vector<float> variance = cautious_variance(reference, test);
  const std::vector<float> scores = parallel_map(variance.size(), [&](size_t i) {
    return (test.value[i] - reference.value[i]) * rsqrt(variance[i] * reference.error_scale(i));
  });
  const auto count = static_cast<double>(scores.size());
  double threshold = 0;
  for (double flagged = count, before = count + 1; flagged < before && flagged > 0;) {
    threshold = student_threshold(degrees_of_freedom, kFalseDiscoveryRate * flagged / count);
    before = flagged;
    flagged = parallel_sum(scores.size(), [&](size_t i) { return abs(scores[i]) >= threshold ? 1 : 0; });
  }
  return parallel_map(scores.size(),
                      [&](size_t i) { return abs(scores[i]) >= threshold ? std::copysign(1, scores[i]) : 0; });
}

}  // namespace lightproof::internal
