// How many samples of each tile go into one batch.
#pragma once

#include <vector>

namespace lightproof {

// Enough batches that a variance from their spread is itself fairly sure; few enough to keep Sobol's gain.
inline constexpr int kPlannedBatches = 32;
inline constexpr int kMaxBatchSize = 1024;

// The largest power of two that divides the samples into enough equal batches, or 1.
int even_batch_size(int samples_per_pixel);

// The samples per pixel, on average, that reach the target when they go where the variance is. `variances` holds each
// tile's mean relative variance of one sample.
double samples_for_error(const std::vector<double>& variances, double target_error);

// Powers of two that spread `samples_per_pixel` over kPlannedBatches, in proportion to each tile's deviation.
std::vector<int> allocate_batches(const std::vector<double>& variances, double samples_per_pixel);

}  // namespace lightproof
