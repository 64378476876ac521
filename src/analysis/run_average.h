// Averages separate images of one method's runs into the form that `simulate` writes.
#pragma once

#include "core/image.h"

namespace lightproof {

class RunAverage {
 public:
  void add(const Image& run);

  // It takes two runs.
  Image image() const;
  const std::vector<double>& run_means() const { return run_means_; }

 private:
  struct Moments {
    Double3 mean;
    double luminance_squares = 0;  // of deviations from the mean
  };

  Image last_run_;
  std::vector<Moments> pixels_;
  std::vector<double> run_means_;
};

}  // namespace lightproof
