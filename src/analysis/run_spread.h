// This file finds how sure the per-pixel bias and noise are, from how much they change when runs are left out.
//
// Denoised pixels are correlated, so only whole runs count as independent. This is a jackknife over groups of runs,
// which needs no more memory for more runs.
#pragma once

#include <optional>

#include "analysis/estimate.h"
#include "analysis/signal.h"
#include "core/parallel.h"

namespace lightproof::internal {

class RunSpread {
 public:
  // `reference` must outlive this object.
  explicit RunSpread(const Signal& reference) : reference_(&reference) {}

  void add(std::span<const float> run);

  // These are the uncertainties of the mean squares.
  struct Result {
    Uncertainty bias, noise;
  };
  // Returns nothing before the third run.
  std::optional<Result> result() const;

 private:
  static constexpr size_t kMaxGroups = 16;

  struct Group {
    std::vector<float> error_sum;  // This sums each pixel's relative error.
    double mean_square_sum = 0;
    double runs = 0;
  };

  const Signal* reference_;
  std::vector<Group> groups_;
  size_t runs_ = 0;
};

}  // namespace lightproof::internal
