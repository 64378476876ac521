#include "calibration/block_figures.h"

#include "analysis/quantiles.h"
#include "core/assert.h"

namespace lightproof::internal::calibration {
namespace {

// A few hundred blocks show where a guess acts. More would only add the noise of the model's own runs.
int block_side_for(Int2 size) {
  constexpr double kWantedBlocks = 300;
  return max(4, 2 * static_cast<int>(std::lround(std::sqrt(size.x / kWantedBlocks * size.y) / 2)));
}

}  // namespace

Figures mean_figures(std::span<const Figures> runs) {
  LP_ASSERT(!runs.empty());
  Figures sum(runs.front().size());
  for (const Figures& run : runs) sum += run;
  return sum / static_cast<double>(runs.size());
}

Figures variance_of_figures(std::span<const Figures> runs) {
  LP_ASSERT(runs.size() > 1);
  const Figures mean = mean_figures(runs);
  Figures sum(mean.size());
  for (const Figures& run : runs) sum += (run - mean) * (run - mean);
  return sum / static_cast<double>(runs.size() - 1);
}

BlockFigures::BlockFigures(const Signal& pilot, bool ignores_scale)
    : size_(pilot.size),
      side_pixels_(block_side_for(size_)),
      blocks_(internal::size_in_blocks(size_, side_pixels_)),
      pilot_(pilot.value),
      detail_(pilot_.size()),
      pilot_mean_(pilot.mean),
      dim_luminance_(0.02 * usual_level(pilot)),
      ignores_scale_(ignores_scale),
      held_out_(static_cast<size_t>(blocks_.x) * blocks_.y * kKindCount) {
  LP_ASSERT(dim_luminance_ > 0);
  const auto at = [&](int x, int y) {
    return pilot_[static_cast<size_t>(clamp(y, 0, size_.y - 1)) * size_.x + clamp(x, 0, size_.x - 1)];
  };
  for (int y = 0; y < size_.y; ++y) {
    for (int x = 0; x < size_.x; ++x) {
      detail_[static_cast<size_t>(y) * size_.x + x] =
          at(x, y) - (at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1)) / 4;
    }
  }
  // Every third diagonal is held out, so that each part of the image is both fitted and tested.
  for (size_t i = 0; i < held_out_.size(); ++i) {
    const auto block = static_cast<int>(i / kKindCount);
    held_out_[i] = (block % blocks_.x + block / blocks_.x) % 3 == 2 ? 1 : 0;
  }
}

Figures BlockFigures::measure(std::span<const float> luminance) const {
  LP_ASSERT(luminance.size() == pilot_.size());
  const double mean = internal::mean_of(luminance);
  const double scale = ignores_scale_ && mean > 0 ? pilot_mean_ / mean : 1;
  Figures figures(held_out_.size());
  parallel_for(figures.size() / kKindCount, [&](size_t block) {
    const Int2 place{static_cast<int>(block) % blocks_.x, static_cast<int>(block) / blocks_.x};
    std::ranges::copy(measure_block(luminance, scale, place), &figures[block * kKindCount]);
  });
  return figures;
}

std::array<double, kKindCount> BlockFigures::measure_block(std::span<const float> luminance, double scale,
                                                           Int2 block) const {
  const Int2 first = block * side_pixels_;
  const Int2 end{min(first.x + side_pixels_, size_.x), min(first.y + side_pixels_, size_.y)};
  const auto mean_over_block = [&](const auto& term) {
    double sum = 0;
    for (int y = first.y; y < end.y; ++y) {
      for (int x = first.x; x < end.x; ++x) sum += term(static_cast<size_t>(y) * size_.x + x, x, y);
    }
    return sum / ((end.x - first.x) * (end.y - first.y));
  };
  // Adding a dim light to both images keeps black blocks from having wild relative figures.
  const auto own = [&](size_t i) { return max(scale * luminance[i], 0.0) + dim_luminance_; };
  const double level = mean_over_block([&](size_t i, int, int) { return own(i); });
  const double pilot_level = mean_over_block([&](size_t i, int, int) { return pilot_[i] + dim_luminance_; });
  const auto deviation = [&](size_t i) { return own(i) / level - (pilot_[i] + dim_luminance_) / pilot_level; };

  const double grain = mean_over_block([&](size_t i, int, int) { return std::abs(deviation(i)); });
  const double fine_grain = mean_over_block([&](size_t i, int x, int y) {
    const double here = deviation(i);
    return std::abs(deviation(x > first.x ? i - 1 : i) - here) / 2 +
           std::abs(deviation(y > first.y ? i - size_.x : i) - here) / 2;
  });
  constexpr double kUnseenGrain = 0.003;
  const double detail = mean_over_block([&](size_t i, int, int) { return std::abs(detail_[i]); });
  const double along_detail = mean_over_block([&](size_t i, int, int) { return deviation(i) * detail_[i]; });
  return {std::log(level), std::log(fine_grain + kUnseenGrain), std::log(grain + kUnseenGrain),
          along_detail / (detail + kUnseenGrain * pilot_level)};
}

Figures BlockFigures::least_variance() const {
  constexpr std::array<double, kKindCount> kLeastDeviation{0.002, 0.02, 0.02, 0.002};
  Figures variance(held_out_.size());
  for (size_t i = 0; i < variance.size(); ++i) variance[i] = square(kLeastDeviation[i % kKindCount]);
  return variance;
}

Figures BlockFigures::smoothed(const Figures& figures) const {
  Figures around(figures.size());
  for (size_t i = 0; i < figures.size(); ++i) {
    const auto block = static_cast<int>(i / kKindCount);
    for (int k = 0; k < 9; ++k) {
      const int x = clamp(block % blocks_.x + k % 3 - 1, 0, blocks_.x - 1);
      const int y = clamp(block / blocks_.x + k / 3 - 1, 0, blocks_.y - 1);
      around[i] += figures[(static_cast<size_t>(y) * blocks_.x + x) * kKindCount + i % kKindCount] / 9;
    }
  }
  return (figures + around) / 2.0;
}

}  // namespace lightproof::internal::calibration
