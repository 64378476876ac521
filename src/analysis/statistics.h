// This file measures bias and noise separately. docs/statistics.md gives the formulas.
#pragma once

#include "analysis/run_spread.h"
#include "analysis/typical.h"

namespace lightproof::internal {

// This root mean square has an interval if there were enough runs for one.
struct RmsError {
  double value = 0;
  std::optional<Estimate> interval;
};

struct ErrorStatistics {
  Estimate energy_bias;
  double relative_error = 0;  // This is one run's bias and noise together, without the reference's own error.
  std::optional<RmsError> relative_bias, relative_noise;
  std::optional<double> reference_error;
  std::optional<TypicalErrors> typical;  // measure_typical() fills this in where a report needs it.
};

// Throws InputError if the reference is black and the test is not.
ErrorStatistics measure_errors(const Signal& reference, const Signal& test,
                               const std::optional<RunSpread::Result>& spread = {});

// Does the same as measure_errors(), and adds the typical pixel's errors.
ErrorStatistics measure_all_errors(const Signal& reference, const Signal& test,
                                   const std::optional<RunSpread::Result>& spread = {});

// Returns the uncertainty of the image's mean, from the runs' totals if they are known. The signal is taken to be a
// noisy multiple of `shape`.
Uncertainty uncertainty_of_total(const Signal& signal, const Signal& shape);
// Returns the uncertainty of a reference's mean. A reference's pixels are independent.
Uncertainty uncertainty_from_pixels(const Signal& reference);

// Returns the mean over pixels of `term(pixel)`, each relative to the square of the reference there.
template <class Term>
double relative_mean(const Signal& reference, const Term& term) {
  return parallel_sum(reference.value.size(), [&](size_t i) { return term(i) / reference.error_scale(i); }) /
         static_cast<double>(reference.value.size());
}

// Returns `term(pixel)` relative to the reference, for each pixel.
template <class Term>
std::vector<float> relative_map(const Signal& reference, const Term& term) {
  return parallel_map(reference.value.size(), [&](size_t i) { return term(i) * rsqrt(reference.error_scale(i)); });
}

// A mean square is clipped at zero only after averaging; clipping each pixel would turn noise into bias.
inline double root_of_mean_square(double mean_square) { return sqrt(max(mean_square, 0.0)); }

}  // namespace lightproof::internal
