// The bias ledger: what each of a method's approximations adds to its error.
#pragma once

#include "analysis/ablation.h"

namespace lightproof::internal {

struct LedgerEntry {
  Cause cause;
  Estimate share;                        // of the reference's total reflected luminance
  std::optional<double> unsigned_error;  // the relative root mean square of what it changes, without noise
  double least_unsigned_error = 0;       // that the runs' noise leaves likely
  double bounded_error = 0;              // like the unsigned error, but no pixel counts for more than 100%
  std::vector<float> map;                // relative change at each pixel; empty for a cause that is off
  std::vector<float> block_map;          // the same for blocks of pixels, and 0 where noise could explain it
  std::vector<double> by_light;          // each light's part in the share, if that is known
};

struct Ledger {
  // The method's causes, then `residual`: the sampling error that is left between steps that should not differ.
  std::vector<LedgerEntry> entries;
  int block_side = 1;
  std::optional<ErrorStatistics> before_denoising;
  std::vector<Estimate> light_losses;  // before the filters, as shares of the reference's total; positive if too dark
};

// Hears of each run's steps in turn.
class LedgerKeeper {
 public:
  // `truth` must have light in it, and outlive this. `truth_by_light` is Render::by_light.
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

  // The spread of one number over runs, for each light.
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
  std::vector<Step> steps_;  // for each cause, then the residual
  Moments before_denoising_;
  std::vector<float> previous_, change_, residual_;
};

}  // namespace lightproof::internal
