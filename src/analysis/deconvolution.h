// This file takes noise out of the distribution of many estimates.
//
// The mean of a few runs is its pixel's bias plus some noise, so the median of its size would shrink as runs are added.
// No single pixel can be rid of that noise, but their distribution can, by the iteration of Richardson and Lucy.
#pragma once

#include <span>
#include <vector>

namespace lightproof::internal {

// Each estimate is a true value plus Gaussian noise of its standard error. The result has a size for each, and those
// sizes are distributed as the true values' are.
std::vector<float> deconvolve_sizes(std::span<const float> estimates, std::span<const float> standard_errors);

}  // namespace lightproof::internal
