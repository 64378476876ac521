#include "analysis/exposure.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "analysis/quantiles.h"
#include "core/error.h"

namespace lightproof::internal {
namespace {

// Returns the reference over the test, for each block that is lit in both.
// Emission counts, since a scale applies to it too.
std::vector<float> block_ratios(const Image& reference, const Image& test) {
  const int side = clamp(min(test.size().x, test.size().y) / 16, 1, 16);
  const std::vector<float> truth = block_means(whole_luminance(reference).value, reference.size(), side);
  const std::vector<float> seen = block_means(whole_luminance(test).value, test.size(), side);
  const double dim = 0.1 * max(reflected_or_all(mean_reflected_luminance(reference), mean_of(truth)), 0.0);
  std::vector<float> ratios;
  for (size_t i = 0; i < truth.size(); ++i) {
    if (truth[i] > dim && seen[i] > 0) ratios.push_back(truth[i] / seen[i]);
  }
  return ratios;
}

// A slip may multiply or divide by any of these factors.
std::vector<SuspectScale> usual_factors() {
  constexpr double kPiExactly = std::numbers::pi;
  std::vector<SuspectScale> factors{{683, "683, the lumens in a watt"},
                                    {kPiExactly, "pi, as between irradiance and radiance"},
                                    {4 * kPiExactly, "4 pi, as between lumens and candelas"},
                                    {683 / kPiExactly, "683 / pi, the lumens in a watt with a missing pi"},
                                    {683 * kPiExactly, "683 pi, the lumens in a watt with an extra pi"},
                                    {179, "179, the lumens in one of Radiance's watts"},
                                    {100, "100, the nits of a display's white"},
                                    {1e4, "10000, the square centimetres in a square metre"}};
  for (int stops = 1; stops <= 30; ++stops) {
    factors.push_back({std::exp2(stops), fmt::format("{:.0f}, a power of two: an exposure of {} stop{}",
                                                     std::exp2(stops), stops, stops == 1 ? "" : "s")});
  }
  return factors;
}

}  // namespace

double fit_scale(const Image& reference, const Image& test) {
  std::vector<float> ratios = block_ratios(reference, test);
  if (ratios.empty()) throw InputError("no scale can be fitted, since no part of the images is lit in both");
  return quantile(ratios, 0.5);
}

std::optional<Clipping> find_clipping(const Image& reference, const Image& test) {
  constexpr size_t kLeastPixels = 8;
  const Planes<const float> seen = test.single_run();
  const Planes<const float> truth = reference.beauty();
  const float top = std::ranges::max(std::array{0, 1, 2} |
                                     std::views::transform([&](int c) { return std::ranges::max(seen.channels[c]); }));
  // A flat glowing surface piles up too, but does so in the reference as well.
  std::vector<float> truths;
  for (size_t i = 0; i < test.pixel_count() && top > 0; ++i) {
    if (max_component(seen[i]) == top) truths.push_back(max_component(truth[i]));
  }
  const double share = static_cast<double>(truths.size()) / static_cast<double>(test.pixel_count());
  if (truths.size() < kLeastPixels || share < 1e-3 || share > 0.99) return {};
  const bool goes_on_rising = quantile(truths, 0.9) > max(1.1 * top, 1.05 * quantile(truths, 0.5));
  return quantile(truths, 0.1) > 0.5 * top && goes_on_rising ? std::optional(Clipping{top, share}) : std::nullopt;
}

std::optional<SuspectScale> find_suspect_scale(const Image& reference, const Image& test, std::optional<double> ev100) {
  std::vector<float> ratios = block_ratios(reference, test);
  if (ratios.empty()) return {};
  const double scale = quantile(ratios, 0.5);
  const double stops = abs(std::log2(scale));
  // A method's own bias is uneven, and may come on top of the slip. The larger the factor, the less that matters.
  const double spread_stops = std::log2(quantile(ratios, 0.75) / quantile(ratios, 0.25));
  if (stops < 0.8 || spread_stops > stops / 6) return {};
  std::vector<SuspectScale> factors = usual_factors();
  for (SuspectScale& factor : factors) factor.scale = scale > 1 ? factor.scale : 1 / factor.scale;
  if (ev100 && *ev100 != std::round(*ev100)) {
    factors.push_back({std::exp2(*ev100),
                       fmt::format("{:.4g}, the reference's exposure of EV100 {:g}", std::exp2(abs(*ev100)), *ev100)});
  }
  // Methods lose light far more often than they add any, and the more unevenly, the more they may have lost.
  const double most_lost_stops = min(0.05 + 2 * spread_stops, min(0.1 * stops, 0.75));
  std::erase_if(factors, [&](const SuspectScale& factor) {
    const double lost_stops = std::log2(scale / factor.scale);
    return lost_stops < -0.05 || lost_stops > most_lost_stops;
  });
  if (!factors.empty()) {
    for (const SuspectScale& other : std::span(factors).subspan(1)) factors.front().cause += "; or of " + other.cause;
    return factors.front();
  }
  // No method is evenly wrong by three stops.
  return stops > 3 ? std::optional(SuspectScale{scale}) : std::nullopt;
}

}  // namespace lightproof::internal
