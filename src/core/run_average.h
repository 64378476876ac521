// RunAverage averages a method's runs, with the variance of the mean and of one run, as a simulation writes them.
#pragma once

#include "core/component.h"

namespace lightproof::internal {

class RunAverage {
 public:
  // Adds a run. A lobe's layer is kept only if every run has it.
  void add(const Image& run);
  // Returns the average, with the header of the last run, and resets this object.
  Image finish(const Image& last_run);

 private:
  Image image_;  // This holds the means and, in the noise channels, sums of squared deviations.
  int runs_ = 0;
};

}  // namespace lightproof::internal
