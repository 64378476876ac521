#include "analysis/estimate.h"

#include <boost/math/distributions/students_t.hpp>
#include <numeric>

#include "core/math.h"

namespace lightproof::internal {

Uncertainty Uncertainty::operator+(const Uncertainty& other) const {
  const double sum = variance + other.variance;
  if (sum == 0) return {};
  return {sum,
          1 / (square(variance / sum) / degrees_of_freedom + square(other.variance / sum) / other.degrees_of_freedom)};
}

Estimate Uncertainty::around(double value) const {
  const double half_width = variance == 0 ? 0 : student_threshold(degrees_of_freedom, 0.05) * sqrt(variance);
  return {value, value - half_width, value + half_width};
}

double student_threshold(double degrees_of_freedom, double probability) {
  return -boost::math::quantile(boost::math::students_t(degrees_of_freedom), probability / 2);
}

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Uncertainty uncertainty_of_mean(std::span<const double> values) {
  LP_ASSERT(values.size() >= 2);
  const double mean = mean_of(values);
  const auto count = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += square(value - mean);
  return {squares / (count * (count - 1)), count - 1};
}

}  // namespace lightproof::internal
