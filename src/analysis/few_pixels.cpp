#include "analysis/few_pixels.h"

#include "analysis/quantiles.h"

namespace lightproof::internal {

// Choosing the pixels by their errors would find a few in any noisy image, so they are chosen by brightness. A noisy
// test's brightness has the same flaw, and therefore counts only as far as it is sure.
std::optional<FewPixels> find_few_pixels(const Signal& reference, const Signal& test, const Estimate& energy_bias) {
  constexpr size_t kLeastPixels = 200;
  const size_t count = reference.value.size();
  if (count < kLeastPixels || reference.mean <= 0) return {};
  const auto brightness = [&](size_t i) {
    const auto surely = static_cast<float>(test.value[i] - 3 * sqrt(test.variance_at(i)));
    return energy_bias.low > 0 ? max(reference.value[i], surely) : reference.value[i];
  };
  std::vector<float> scatter = gather(scattered_indices(count), brightness);
  const auto brightest = [&](double share) {
    const double threshold = quantile(scatter, 1 - share);
    const auto mean = [&](const auto& term) {
      return parallel_sum(count, [&](size_t i) { return brightness(i) > threshold ? term(i) : 0.0; }) /
             static_cast<double>(count);
    };
    const double excess = mean([&](size_t i) { return double{test.value[i]} - reference.value[i]; });
    const double others = reference.mean - mean([&](size_t i) { return double{reference.value[i]}; });
    const double chosen = mean([](size_t) { return 1.0; });
    return FewPixels{chosen, excess / reference.mean,
                     others > 1e-6 * reference.mean ? (test.mean - reference.mean - excess) / others : 0,
                     chosen > 0 ? mean([&](size_t i) { return double{brightness(i)}; }) / chosen : 0};
  };
  const FewPixels most = brightest(0.01);
  const double total = test.mean / reference.mean - 1;
  if (abs(total - most.others_energy_bias) < max(abs(total) / 4, 0.005)) return {};
  for (const double share : {0.001, 0.002, 0.005}) {
    const FewPixels fewer = brightest(share);
    if (fewer.energy_bias / most.energy_bias > 0.8) return fewer;
  }
  return most;
}

double worst_hundredths_share(const Signal& reference, const Signal& test) {
  const size_t count = reference.value.size();
  const auto squared = [&](size_t i) {
    const double noise = test.noise.empty() ? 0 : test.noise[i] - test.variance_at(i);
    return static_cast<float>((square(double{test.value[i]} - reference.value[i]) + noise) / reference.error_scale(i));
  };
  std::vector<float> scatter = gather(scattered_indices(count), squared);
  const double threshold = quantile(scatter, 0.99);
  const double all = parallel_sum(count, squared);
  return all > 0 ? parallel_sum(count, [&](size_t i) { return squared(i) > threshold ? squared(i) : 0; }) / all : 0;
}

}  // namespace lightproof::internal
