// This file finds the pixels whose bias is statistically significant.
#pragma once

#include "analysis/signal.h"

namespace lightproof::internal {

inline constexpr double kFalseDiscoveryRate = 0.05;

// Returns 1 where the test is too bright, -1 where it is too dark, and 0 elsewhere. Of the flagged pixels, no more than
// kFalseDiscoveryRate are expected to be unbiased. The test must have a variance, of this many degrees of freedom.
std::vector<float> significant_bias(const Signal& reference, const Signal& test, double degrees_of_freedom);

}  // namespace lightproof::internal
