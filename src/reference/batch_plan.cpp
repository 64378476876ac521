#include "reference/batch_plan.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"

namespace lightproof::internal {
namespace {

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::vector<double> deviations(std::vector<double> variances) {
  for (double& value : variances) value = sqrt(value);
  return variances;
}

}  // namespace

int even_batch_size(int samples_per_pixel, size_t pixel_count) {
  // A render that is stopped in its first batch has little to show, so a large image gets short batches.
  const int most = clamp(static_cast<int>((size_t{1} << 22U) / pixel_count), 64, kMaxBatchSize);
  // A short render takes few batches, or it would have no stratification at all.
  const int least_batches = samples_per_pixel < 256 ? kLeastBatches : 2 * kLeastBatches;
  int size = 1;
  while (2 * size <= most && samples_per_pixel % (2 * size) == 0 && samples_per_pixel >= 2 * size * least_batches) {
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

std::vector<int> heaviest_first(const std::vector<int>& batch_sizes, std::span<const float> work_by_tile) {
  std::vector<double> work(batch_sizes.begin(), batch_sizes.end());
  for (size_t tile = 0; tile < work_by_tile.size(); ++tile) work[tile] *= work_by_tile[tile];
  std::vector<int> order(work.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&, typical = mean(work)](int tile) { return std::ilogb(max(work[tile] / typical, 1.0)); });
  return order;
}

LightRates::LightRates(std::span<const double> measured, Int2 tiles) {
  costs_ = parallel_map(measured.size() / 2, [&](size_t slot) { return measured[2 * slot + 1]; });
  // The edge of a highlight or a shadow that a pilot met in one tile is likely to cross the next too.
  variances_ = parallel_map(costs_.size(), [&](size_t slot) {
    const auto tile = static_cast<int>(slot / kRateSlots);
    double around = 0;
    for (const Int2 step : {Int2{-1, 0}, Int2{1, 0}, Int2{0, -1}, Int2{0, 1}}) {
      const size_t other =
          clamp(tile / tiles.x + step.y, 0, tiles.y - 1) * tiles.x + clamp(tile % tiles.x + step.x, 0, tiles.x - 1);
      // A tile of another shard has no cost and no measurement, so this tile's value stands in for it.
      const size_t neighbour = other * kRateSlots + slot % kRateSlots;
      around += measured[2 * (costs_[neighbour] > 0 ? neighbour : slot)];
    }
    return 0.8 * measured[2 * slot] + 0.05 * around;
  });
  total_cost_ = max(parallel_sum(costs_.size(), [&](size_t slot) { return costs_[slot]; }), 1e-30);
  spread_ = parallel_sum(costs_.size(),
                         [&](size_t slot) { return sqrt(static_cast<double>(variances_[slot]) * costs_[slot]); });
}

// A pilot measures the variance of single samples. A stratified batch's variance falls faster than its size grows, by a
// power of 1.5 across an edge and of 2 or more elsewhere. If it falls more slowly, the render takes more batches.
double LightRates::passes_for_error(double target_error) const {
  const double per_batch = square(spread_ / target_error) / total_cost_ / (2 * kLeastBatches);
  return 2 * kLeastBatches * min(per_batch, std::pow(per_batch, 0.65));
}

std::vector<uint8_t> LightRates::allocate(double passes) const {
  const double per_batch = min(passes, 1e9) / (2 * kLeastBatches);
  std::vector<uint8_t> rates(costs_.size());
  parallel_for(rates.size(), [&](size_t slot) {
    const double share = spread_ * costs_[slot] > 0 ? sqrt(variances_[slot] / costs_[slot]) * total_cost_ / spread_ : 0;
    // A pilot can miss what is rare, so no slot falls very far behind the rest.
    rates[slot] =
        static_cast<uint8_t>(std::lround(std::log2(clamp(max(share, 0.125) * per_batch, 1.0, 4.0 * kMaxBatchSize))));
  });
  return rates;
}

std::vector<float> LightRates::passes_by_tile(std::span<const uint8_t> rates) const {
  return parallel_map(rates.size() / kRateSlots, [&](size_t tile) {
    double work = 0;
    double cost = 0;
    for (size_t slot = tile * kRateSlots; slot < (tile + 1) * kRateSlots; ++slot) {
      work += std::ldexp(costs_[slot], rates[slot]);
      cost += costs_[slot];
    }
    return cost > 0 ? work / cost : 1;
  });
}

double LightRates::passes(std::span<const uint8_t> rates) const {
  return max(
      parallel_sum(rates.size(), [&](size_t slot) { return std::ldexp(costs_[slot], rates[slot]); }) / total_cost_,
      1.0);
}

}  // namespace lightproof::internal
