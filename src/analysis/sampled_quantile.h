// This file gives the interval of a quantile whose values come in clusters, as the pixels of a sample's windows do.
#pragma once

#include "analysis/estimate.h"

namespace lightproof::internal {

// Value i belongs to cluster `clusters[i]`, of `cluster_count`. The interval has a confidence of 95%.
Estimate sampled_quantile(std::span<const float> values, std::span<const int> clusters, int cluster_count,
                          double share);

}  // namespace lightproof::internal
