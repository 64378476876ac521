// The average of a method's runs, with its variance and that of one run, in the form that `simulate` writes.
#pragma once

#include "core/component.h"

namespace lightproof::internal {

class RunAverage {
 public:
  // A lobe is kept if every run has it.
  void add(const Image& run);
  // It takes the header of the last run, and then starts afresh.
  Image finish(const Image& last_run);

 private:
  Image image_;  // the means and, in place of the noise, sums of squared deviations
  int runs_ = 0;
};

}  // namespace lightproof::internal
