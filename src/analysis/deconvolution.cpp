#include "analysis/deconvolution.h"

#include <tbb/parallel_for_each.h>

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "core/parallel.h"

namespace lightproof::internal {
namespace {

// Sizes are binned in standard errors. Bin b of the estimates starts at b bins, and that of the true values is centred
// there, so that a true value can be exactly 0.
constexpr int kBins = 128;
constexpr float kBinsPerError = 8;
using Histogram = std::array<float, kBins>;

// Returns, for each true size, the chance of each bin of estimates.
const std::vector<Histogram>& blur() {
  static const std::vector<Histogram> table = [] {
    std::vector<Histogram> rows(kBins);
    for (int size = 0; size < kBins; ++size) {
      const auto within = [&](int edge) {
        const double scale = 1 / (kBinsPerError * std::numbers::sqrt2);
        return std::erf((edge - size) * scale) + std::erf((edge + size) * scale);
      };
      for (int bin = 0; bin < kBins; ++bin)
        rows[size][bin] = static_cast<float>((within(bin + 1) - within(bin)) / within(kBins));
    }
    return rows;
  }();
  return table;
}

Histogram sharpen(const Histogram& seen) {
  constexpr int kRounds = 100;
  // The floor keeps empty bins clear of subnormal numbers, which are slow.
  constexpr float kFloor = 1e-12f;
  Histogram sharp;
  sharp.fill(1);
  for (int round = 0; round < kRounds; ++round) {
    Histogram ratio{};
    for (int size = 0; size < kBins; ++size) {
      for (int bin = 0; bin < kBins; ++bin) ratio[bin] += sharp[size] * blur()[size][bin];
    }
    for (int bin = 0; bin < kBins; ++bin) ratio[bin] = seen[bin] / ratio[bin];
    for (int size = 0; size < kBins; ++size)
      sharp[size] =
          max(sharp[size] * std::transform_reduce(ratio.begin(), ratio.end(), blur()[size].begin(), 0.0f), kFloor);
  }
  return sharp;
}

// Moves each member's size to the same quantile of the sharpened distribution that it has among the members.
void deconvolve_alike(std::span<const uint32_t> members, std::span<const float> errors, std::span<float> sizes) {
  const auto place_of = [&](uint32_t i) { return min(sizes[i] / errors[i] * kBinsPerError, kBins - 0.01f); };
  Histogram seen{};
  for (const uint32_t i : members) ++seen[static_cast<int>(place_of(i))];
  const Histogram sharp = sharpen(seen);
  Histogram seen_below;
  Histogram sharp_below;
  std::exclusive_scan(seen.begin(), seen.end(), seen_below.begin(), 0.0f);
  std::exclusive_scan(sharp.begin(), sharp.end(), sharp_below.begin(), 0.0f);
  for (const uint32_t i : members) {
    const float place = place_of(i);
    // The last bins miss what lies beyond them, and a size so far above its noise hardly needs correcting.
    if (place > 0.75f * kBins) continue;
    const auto bin = static_cast<int>(place);
    const float rank = seen_below[bin] + seen[bin] * fraction(place);
    const auto size = std::ranges::upper_bound(sharp_below, rank) - sharp_below.begin() - 1;
    const float within = saturate((rank - sharp_below[size]) / sharp[size]);
    sizes[i] = max(static_cast<float>(size) + within - 0.5f, 0.0f) / kBinsPerError * errors[i];
  }
}

}  // namespace

// Bias and noise go together, as in a penumbra, so estimates are grouped by the octave of their standard error.
std::vector<float> deconvolve_sizes(std::span<const float> estimates, std::span<const float> standard_errors) {
  constexpr float kNegligibleError = 1e-5f;
  std::vector<float> sizes = parallel_map(estimates.size(), [&](size_t i) { return abs(estimates[i]); });
  std::map<int, std::vector<uint32_t>> by_octave;
  for (uint32_t i = 0; i < sizes.size(); ++i) {
    if (standard_errors[i] > kNegligibleError && sizes[i] * kBinsPerError < kBins * standard_errors[i])
      by_octave[std::ilogb(standard_errors[i])].push_back(i);
  }
  tbb::parallel_for_each(by_octave,
                         [&](const auto& octave) { deconvolve_alike(octave.second, standard_errors, sizes); });
  return sizes;
}

}  // namespace lightproof::internal
