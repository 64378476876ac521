// This file decides how many samples a batch takes of each tile, or of each light in each tile.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/vector.h"

namespace lightproof::internal {

// This many batches give a fairly reliable variance, yet are few enough to keep the gain from Sobol points.
inline constexpr int kPlannedBatches = 12;
inline constexpr int kLeastBatches = 8;
inline constexpr int kMaxBatchSize = 1024;

// A tile's lights are dealt into this many slots by their index, and the lights of a slot share a rate.
inline constexpr int kRateSlots = 64;

// Returns the largest power of two that divides the samples into enough equal batches, or 1.
int even_batch_size(int samples_per_pixel, size_t pixel_count);

// Returns the mean samples per pixel that reach the target, if they are allocated by variance. `variances` holds each
// tile's mean relative variance of one sample.
double samples_for_error(const std::vector<double>& variances, double target_error);

// Returns each tile's batch size. The sizes are powers of two that spread `samples_per_pixel` over kPlannedBatches, in
// proportion to each tile's standard deviation.
std::vector<int> allocate_batches(const std::vector<double>& variances, double samples_per_pixel);

// Orders the tiles with far more than their share of work first, or a GPU would end a batch waiting for a few. The
// other tiles stay in order, beside their neighbours. `work_by_tile` scales the sizes, and may be empty.
std::vector<int> heaviest_first(const std::vector<int>& batch_sizes, std::span<const float> work_by_tile);

// Allocates samples to slots by the square root of variance over cost, which gives the least error for the work (Neyman
// 1934).
class LightRates {
 public:
  // `measured` has a relative variance of one sample and a cost for each slot, both as means over the image.
  LightRates(std::span<const double> measured, Int2 tiles);

  // Returns the work that reaches the target error. Work is counted in passes, each of which takes every light once.
  double passes_for_error(double target_error) const;
  // Returns the base 2 logarithm of each slot's samples in a batch.
  std::vector<uint8_t> allocate(double passes) const;
  // These functions return the passes in one batch, for each tile and for the whole image.
  std::vector<float> passes_by_tile(std::span<const uint8_t> rates) const;
  double passes(std::span<const uint8_t> rates) const;

 private:
  std::vector<float> variances_, costs_;
  double total_cost_ = 0;
  double spread_ = 0;  // This is the sum over slots of sqrt(variance times cost).
};

}  // namespace lightproof::internal
