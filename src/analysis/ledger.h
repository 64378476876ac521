// The bias ledger says what each of a method's approximations adds to its error.
#pragma once

#include "analysis/ablation.h"

namespace lightproof::internal {

struct LedgerEntry {
  Cause cause;
  Estimate share;  // This is a share of the reference's total reflected luminance.
  // This is the relative root mean square of what the cause changes, without noise.
  std::optional<double> unsigned_error;
  double least_unsigned_error = 0;  // This is the lowest unsigned error that is likely, given the runs' noise.
  double bounded_error = 0;         // This is like the unsigned error, but no pixel counts for more than 100%.
  std::vector<float> map;  // The map holds the relative change at each pixel. It is empty for a cause that is off.
  std::vector<float> block_map;  // This map is for blocks of pixels, and is 0 where noise could explain the change.
  std::vector<double> by_light;  // This is each light's part in the share, if that is known.
};

struct Ledger {
  // The method's causes come first. The last entry, `residual`, is the sampling error that is left between steps that
  // should not differ.
  std::vector<LedgerEntry> entries;
  int block_side = 1;
  std::optional<ErrorStatistics> before_denoising;
  // Each light's loss before the filters is a share of the reference's total, and is positive if it is too dark.
  std::vector<Estimate> light_losses;
};

// This class builds the ledger from the steps of each run's ablation.
class LedgerKeeper {
 public:
  // `truth` must have light in it, and outlive the keeper. `truth_by_light` is Render::by_light.
  LedgerKeeper(const Signal& truth, const std::vector<std::vector<double>>& truth_by_light);

  void add_run(Ablation& ablation);
  // The shares add up to `energy_bias`, which is that of the last step.
  Ledger result(double energy_bias) const;

  const std::vector<double>& truth_by_light() const { return truth_by_light_; }

 private:
  struct Step {
    Moments pixels, blocks;
    std::vector<double> light_sums;
    bool starts_at_truth = false;
  };

  // This tracks the mean and variance of one number over the runs, for each light.
  struct LightMoments {
    void add(std::span<const double> values);
    double mean(size_t light) const { return sums[light] / count; }
    Uncertainty uncertainty(size_t light) const;

    std::vector<double> sums, squares;
    double count = 0;
  };

  void add_to(Step& step, std::span<const float> change) const;
  LedgerEntry settle(const Cause& cause, const Step& step) const;

  const Signal* truth_;
  int block_side_;
  LightMoments true_lights_, delivered_;
  std::vector<double> truth_by_light_;
  std::vector<Cause> causes_;
  std::vector<Step> steps_;  // There is a step for each cause, and then one for the residual.
  Moments before_denoising_;
  std::vector<float> previous_, change_, residual_;
};

}  // namespace lightproof::internal
