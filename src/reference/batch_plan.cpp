#include "reference/batch_plan.h"

#include <numeric>

#include "core/math.h"

namespace lightproof {
namespace {

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::vector<double> deviations(std::vector<double> variances) {
  for (double& value : variances) value = sqrt(value);
  return variances;
}

}  // namespace

int even_batch_size(int samples_per_pixel) {
  // A short render gives up half of its batches, or it would have no stratification at all.
  const int least_batches = samples_per_pixel < 8 * kPlannedBatches ? kPlannedBatches / 2 : kPlannedBatches;
  int size = 1;
  while (size < kMaxBatchSize && samples_per_pixel % (2 * size) == 0 && samples_per_pixel >= 2 * size * least_batches) {
    size *= 2;
  }
  return size;
}

double samples_for_error(const std::vector<double>& variances, double target_error) {
  return square(mean(deviations(variances)) / target_error);
}

std::vector<int> allocate_batches(const std::vector<double>& variances, double samples_per_pixel) {
  const std::vector<double> deviation = deviations(variances);
  const double typical = mean(deviation);
  std::vector<int> sizes;
  sizes.reserve(deviation.size());
  for (const double value : deviation) {
    // A pilot can miss a tile's rare bright paths, or meet one, so no tile strays very far from the rest.
    const double share = typical > 0 ? clamp(value / typical, 0.25, 8.0) : 1;
    const double size = clamp(share * samples_per_pixel / kPlannedBatches, 1.0, static_cast<double>(kMaxBatchSize));
    sizes.push_back(1 << std::lround(std::log2(size)));
  }
  return sizes;
}

}  // namespace lightproof
