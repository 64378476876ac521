// An estimate is a figure with its 95% interval.
#pragma once

#include <span>

namespace lightproof::internal {

struct Estimate {
  double value = 0, low = 0, high = 0;
};

// This holds the variance of an estimate, and how well that is itself known.
struct Uncertainty {
  double variance = 0;
  double degrees_of_freedom = 1e9;

  // Returns the uncertainty of a sum of independent estimates, by Welch and Satterthwaite's rule.
  Uncertainty operator+(const Uncertainty& other) const;
  Uncertainty scaled(double factor) const { return {variance * factor * factor, degrees_of_freedom}; }

  // Returns Student's 95% interval around the value.
  Estimate around(double value) const;
};

// Returns the size that Student's t exceeds, either way, with this probability.
double student_threshold(double degrees_of_freedom, double probability);

double mean_of(std::span<const double> values);

// There must be two or more values, and they must be independent.
Uncertainty uncertainty_of_mean(std::span<const double> values);

// Clusters that all agree do not show that no other kind exists. For the mean of a figure from 0 to 1, this allows for
// one more that is off by a half, in the manner of Agresti and Coull 1998.
inline Uncertainty of_a_missed_cluster(size_t count) {
  const double shift = 0.5 / static_cast<double>(count);
  return {shift * shift};
}

}  // namespace lightproof::internal
