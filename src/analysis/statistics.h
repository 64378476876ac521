// Bias and noise, kept apart. docs/statistics.md gives the formulas.
#pragma once

#include "analysis/run_spread.h"

namespace lightproof {

// A root mean square, with an interval if there were runs enough for one.
struct RmsError {
  double value = 0;
  std::optional<Estimate> interval;
};

struct ErrorStatistics {
  Estimate energy_bias;
  std::optional<RmsError> relative_bias, relative_noise;
  std::optional<double> reference_error;
  std::vector<float> bias_map;   // signed and relative; it includes noise if the two cannot be told apart
  std::vector<float> noise_map;  // relative; empty if unknown
};

// `run_means` holds the mean luminance of each run that `test` is the average of, if those are known.
// Throws InputError if the reference is black and the test is not.
ErrorStatistics measure_errors(const LuminancePlanes& reference, const LuminancePlanes& test,
                               std::span<const double> run_means, const std::optional<RunSpread::Result>& spread);

}  // namespace lightproof
