#include "analysis/sample_design.h"

#include <algorithm>

#include "core/random.h"
#include "realtime/active_tiles.h"

namespace lightproof::internal {
namespace {

// With fewer windows, their spread says too little about the error.
constexpr int kLeastWindows = 2 * Viewport::kWindowsAcross;
constexpr int kMostWindows = kMaxImageSide / kWindowSide * Viewport::kWindowsAcross;
constexpr int kCoarsestStride = 8;

double window_area(Int2 size, const Footprint& footprint) {
  return square<double>(kWindowSide + 2 * kTileSize * apron_in_tiles(footprint)) / size.x / size.y;
}

// An overview takes about a third of the frames that the windows do.
double overview_area(int stride) { return 0.35 / square(stride); }

}  // namespace

double least_sampled_area(Int2 size, const Footprint& footprint) {
  return kLeastWindows * window_area(size, footprint) + overview_area(kCoarsestStride);
}

std::optional<SampleDesign> design_sample(Int2 size, double area, const std::optional<Footprint>& footprint,
                                          int most_stride) {
  constexpr double kHardlyCheaper = 0.7;
  constexpr double kMostForOverview = 0.3;
  if (!footprint || min(size.x, size.y) < kWindowSide ||
      max(area, least_sampled_area(size, *footprint)) > kHardlyCheaper)
    return {};
  int stride = 2;
  while (stride < min(most_stride, kCoarsestStride) && overview_area(stride) > kMostForOverview * area) stride *= 2;
  const double rows =
      std::round((area - overview_area(stride)) / window_area(size, *footprint) / Viewport::kWindowsAcross);
  return SampleDesign{stride, clamp(static_cast<int>(rows) * Viewport::kWindowsAcross, kLeastWindows, kMostWindows)};
}

std::vector<Int2> all_windows(Int2 size) {
  const Int2 count = size_in_blocks(size, kWindowSide);
  std::vector<Int2> corners;
  for (int row = 0; row < count.y; ++row) {
    for (int i = 0; i < count.x; ++i) {
      // Going back and forth keeps neighbours in the list near one another in the frame.
      const int column = row % 2 == 0 ? i : count.x - 1 - i;
      corners.push_back(
          {min(column * kWindowSide, size.x - kWindowSide), min(row * kWindowSide, size.y - kWindowSide)});
    }
  }
  return corners;
}

double mean_in_window(std::span<const float> overview, const Viewport& coarse, Int2 corner, int margin) {
  const Tiling frame(coarse.frame_size());
  const int side = (kWindowSide - 2 * margin) / coarse.stride;
  const auto first = [&](int pixel, int length) {
    return min((pixel + margin + coarse.stride / 2) / coarse.stride, length - side);
  };
  const Int2 start{first(corner.x, frame.size.x), first(corner.y, frame.size.y)};
  double sum = 0;
  for (int i = 0; i < side * side; ++i) sum += overview[frame.in_rows(start + Int2{i % side, i / side})];
  return sum / square(side);
}

Viewport choose_windows(const Viewport& coarse, const Signal& overview_truth, int count, uint64_t seed) {
  const std::vector<Int2> corners = all_windows(coarse.size);
  std::vector<std::pair<double, int>> by_brightness;
  by_brightness.reserve(corners.size());
  for (int i = 0; i < std::ssize(corners); ++i)
    by_brightness.emplace_back(mean_in_window(overview_truth.value, coarse, corners[i]), i);
  std::ranges::sort(by_brightness);
  // Each row of the image takes one band of brightness, within which the windows are in their order in the frame.
  const int bands = count / Viewport::kWindowsAcross;
  for (int band = 0; band < bands; ++band) {
    const auto edge = [&](int64_t i) { return by_brightness.begin() + i * std::ssize(corners) / bands; };
    std::ranges::sort(edge(band), edge(band + 1), {}, &std::pair<double, int>::second);
  }

  Viewport sample = coarse.whole();
  sample.window_size = {kWindowSide, kWindowSide};
  const uint32_t key = hash(stream_seed(seed, Stream::kPilot), kWindowSide);
  for (int i = 0; i < count; ++i) {
    const double place = (i + static_cast<double>(to_unit(hash(key, i)))) / count * static_cast<double>(corners.size());
    sample.windows.push_back(corners[by_brightness[static_cast<size_t>(place)].second]);
    // A random turn of each row keeps a column from holding the same part of the frame in every band.
    if ((i + 1) % Viewport::kWindowsAcross != 0) continue;
    const std::span row = std::span(sample.windows).last(Viewport::kWindowsAcross);
    std::ranges::rotate(row, row.begin() + hash(key, i, 1) % Viewport::kWindowsAcross);
  }
  return sample;
}

}  // namespace lightproof::internal
