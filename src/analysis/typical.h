// This file measures the error of the typical lit pixel, and of the worst twentieth.
// docs/statistics.md gives the method.
#pragma once

#include <optional>

#include "analysis/estimate.h"
#include "analysis/quantiles.h"

namespace lightproof::internal {

// Each figure is relative to its pixel of the reference.
struct TypicalErrors {
  Quantiles error;                       // This is one run's bias and noise together.
  std::optional<Quantiles> bias, noise;  // Both are empty if the test has no variance.
  // This is the standard error of a pixel's bias, from the noise that is left in both images.
  Quantiles standard_error;
};

// Returns the range that a quantile of the bias may lie in, given the same quantile of its standard error.
Estimate bias_range(double bias, double standard_error);

// The figures are for the whole image, or for a `region` of it. There are none if no pixel there is lit.
std::optional<TypicalErrors> measure_typical(const Signal& reference, const Signal& test,
                                             std::span<const uint32_t> region = {});

// Holds the lit pixels' own figures, of which TypicalErrors has the quantiles.
struct PixelErrors {
  std::vector<uint32_t> pixels;
  std::vector<float> error, bias, noise, standard_error;
};
PixelErrors measure_pixels(const Signal& reference, const Signal& test, std::span<const uint32_t> region = {});

}  // namespace lightproof::internal
