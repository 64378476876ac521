#include "analysis/run_spread.h"

namespace lightproof::internal {

void RunSpread::add(std::span<const float> run) {
  const size_t pixels = run.size();
  if (groups_.size() < kMaxGroups) groups_.push_back({std::vector<float>(pixels)});
  Group& group = groups_[runs_++ % kMaxGroups];

  group.runs += 1;
  group.mean_square_sum += parallel_sum(pixels,
                                        [&](size_t i) {
                                          const double error = (static_cast<double>(run[i]) - reference_->value[i]) *
                                                               rsqrt(reference_->error_scale(i));
                                          group.error_sum[i] += static_cast<float>(error);
                                          return square(error);
                                        }) /
                           static_cast<double>(pixels);
}

std::optional<RunSpread::Result> RunSpread::result() const {
  if (groups_.size() < 3) return {};
  const size_t pixels = reference_->value.size();
  std::vector<double> total(pixels);
  double mean_square_total = 0;
  for (const Group& group : groups_) {
    parallel_for(pixels, [&](size_t i) { total[i] += group.error_sum[i]; });
    mean_square_total += group.mean_square_sum;
  }

  std::vector<double> biases;
  std::vector<double> noises;
  for (const Group& left_out : groups_) {
    const double runs = static_cast<double>(runs_) - left_out.runs;
    const double own_squares = mean_square_total - left_out.mean_square_sum;
    const double square_of_sum =
        parallel_sum(pixels, [&](size_t i) { return square(total[i] - left_out.error_sum[i]); }) /
        static_cast<double>(pixels);
    // Noise averages out of the product of two different runs' errors, and leaves the square of the bias.
    biases.push_back((square_of_sum - own_squares) / (runs * (runs - 1)));
    noises.push_back(own_squares / runs - biases.back());
  }
  const auto inflation = static_cast<double>(groups_.size() - 1);
  return Result{uncertainty_of_mean(biases).scaled(inflation), uncertainty_of_mean(noises).scaled(inflation)};
}

}  // namespace lightproof::internal
