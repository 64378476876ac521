#include "analysis/sampled_quantile.h"

#include "analysis/quantiles.h"

namespace lightproof::internal {

// The share of the values above the quantile is a ratio of totals, so it has an ordinary interval. The quantiles at
// that interval's ends bound the one that is sought: Woodruff 1952, "Confidence Intervals for Medians and Other
// Position Measures". The interval is taken on the log odds, since a share near 5% is skewed.
Estimate sampled_quantile(std::span<const float> values, std::span<const int> clusters, int cluster_count,
                          double share) {
  std::vector<float> reordered(values.begin(), values.end());
  const double value = quantile(reordered, share);
  std::vector<double> residuals(cluster_count);
  const double per_value = static_cast<double>(cluster_count) / static_cast<double>(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    residuals[clusters[i]] += ((values[i] > value ? 1 : 0) - (1 - share)) * per_value;
  const Uncertainty of_share = uncertainty_of_mean(residuals) + of_a_missed_cluster(cluster_count);
  const Estimate log_odds = of_share.scaled(1 / (share * (1 - share))).around(std::log(share / (1 - share)));
  const auto at = [&](double x) { return quantile(reordered, 1 / (1 + std::exp(-x))); };
  return {value, at(log_odds.low), at(log_odds.high)};
}

}  // namespace lightproof::internal
