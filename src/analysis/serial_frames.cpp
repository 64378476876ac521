#include "analysis/serial_frames.h"

#include <algorithm>

#include "analysis/estimate.h"

namespace lightproof::internal {
namespace {

// A spatial filter gives single pixels fresh grain in every frame, which blocks of this side average out.
constexpr int kBlockSide = 8;

// The cap keeps a few bright samples from deciding the distance.
double blotch_distance(std::span<const float> a, std::span<const float> b) {
  return parallel_sum(a.size(), [&](size_t i) { return min(abs(a[i] - b[i]), 0.1f); }) / static_cast<double>(a.size());
}

}  // namespace

SerialFrames::SerialFrames(const Signal& reference) : size_(reference.size) {
  blocks_.value = block_means(reference.value, size_, kBlockSide);
  std::ranges::copy(LitPixels(blocks_).scatter(), std::back_inserter(lit_blocks_));
}

void SerialFrames::add(std::span<const float> luminance) {
  if (lit_blocks_.size() < 2) return;
  const std::vector<float> blocks = block_means(luminance, size_, kBlockSide);
  const auto ratio = [&](size_t i) { return blocks[lit_blocks_[i]] / blocks_.value[lit_blocks_[i]]; };
  // Differences between blocks leave out what the whole image has in common.
  std::vector<float> blotches = parallel_map(lit_blocks_.size() - 1, [&](size_t i) { return ratio(i + 1) - ratio(i); });
  if (first_.empty()) first_ = blotches;
  if (!last_.empty()) steps_.push_back(blotch_distance(last_, blotches));
  last_ = std::move(blotches);
}

bool SerialFrames::are_consecutive() const {
  if (steps_.size() < 2) return false;
  const double step = mean_of(steps_);
  // For independent runs the ratio of the two distances is 1, give or take 1 over the root of the count of blocks.
  const double most = min(1 - 4 * rsqrt(static_cast<double>(last_.size())), 0.85);
  return std::ranges::min(steps_) > max(0.5 * step, 1e-5) && step < most * blotch_distance(first_, last_);
}

}  // namespace lightproof::internal
