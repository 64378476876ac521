#include "analysis/ssim.h"

#include <array>
#include <numeric>
#include <vector>

#include "core/parallel.h"

namespace lightproof::internal {

double mean_ssim(Int2 size, std::span<const float> a, std::span<const float> b) {
  constexpr double kDeviation = 1.5;
  constexpr double kMeanFloor = 0.01 * 0.01;
  constexpr double kVarianceFloor = 0.03 * 0.03;
  const int radius = min(5, (min(size.x, size.y) - 1) / 2);
  std::vector<double> taps;
  for (int i = -radius; i <= radius; ++i) taps.push_back(std::exp(-0.5 * square(i / kDeviation)));
  const double total = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= total;

  const Int2 windows = size - Int2{2 * radius, 2 * radius};
  std::vector<double> row_sums(windows.y);
  parallel_for(row_sums.size(), [&](size_t y) {
    // The means of a, b, a^2 + b^2 and ab are taken first down each column, then along the row.
    using Sums = std::array<double, 4>;
    std::vector<Sums> columns(size.x);
    for (size_t k = 0; k < taps.size(); ++k) {
      for (int x = 0; x < size.x; ++x) {
        const double p = a[(y + k) * size.x + x];
        const double q = b[(y + k) * size.x + x];
        const Sums terms{p, q, p * p + q * q, p * q};
        for (size_t j = 0; j < terms.size(); ++j) columns[x][j] += taps[k] * terms[j];
      }
    }
    double sum = 0;
    for (int x = 0; x < windows.x; ++x) {
      Sums window{};
      for (size_t k = 0; k < taps.size(); ++k) {
        for (size_t j = 0; j < window.size(); ++j) window[j] += taps[k] * columns[x + k][j];
      }
      const auto [p, q, squares, product] = window;
      sum += (2 * p * q + kMeanFloor) * (2 * (product - p * q) + kVarianceFloor) /
             ((p * p + q * q + kMeanFloor) * (squares - p * p - q * q + kVarianceFloor));
    }
    row_sums[y] = sum;
  });
  return std::accumulate(row_sums.begin(), row_sums.end(), 0.0) / windows.x / windows.y;
}

}  // namespace lightproof::internal
