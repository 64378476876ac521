// All that can be said of a test image against a reference.
#pragma once

#include "analysis/metrics.h"
#include "analysis/statistics.h"

namespace lightproof {

struct Comparison {
  int runs = 1;
  ErrorStatistics errors;
  std::vector<Metric> metrics;             // of the test image, which is the mean of its runs
  std::vector<Metric> single_run_metrics;  // empty unless it is such a mean
};

// Hears of a method's runs one by one, then judges their average.
class Comparator {
 public:
  // `reference` must outlive this.
  explicit Comparator(const Image& reference) : reference_(&reference), luminance_(reference), spread_(luminance_) {}
  Comparator(const Comparator&) = delete;
  Comparator& operator=(const Comparator&) = delete;

  void add_run(const Image& run) { spread_.add(run); }
  Comparison judge(const Device& device, const Image& test, std::span<const double> run_means,
                   DynamicRange range) const;

 private:
  const Image* reference_;
  LuminancePlanes luminance_;
  RunSpread spread_;
};

}  // namespace lightproof
