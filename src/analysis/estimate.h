// A figure with its 95% interval.
#pragma once

#include <span>

namespace lightproof::internal {

struct Estimate {
  double value = 0, low = 0, high = 0;
};

// The variance of an estimate, and how well that is itself known.
struct Uncertainty {
  double variance = 0;
  double degrees_of_freedom = 1e9;

  // Of a sum of independent estimates, by Welch and Satterthwaite's rule.
  Uncertainty operator+(const Uncertainty& other) const;
  Uncertainty scaled(double factor) const { return {variance * factor * factor, degrees_of_freedom}; }

  // Student's 95% interval.
  Estimate around(double value) const;
};

// The size that Student's t exceeds, either way, with this probability.
double student_threshold(double degrees_of_freedom, double probability);

double mean_of(std::span<const double> values);

// Of the mean of two or more independent values.
Uncertainty uncertainty_of_mean(std::span<const double> values);

}  // namespace lightproof::internal
