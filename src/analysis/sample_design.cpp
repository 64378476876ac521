#include "analysis/sample_design.h"

#include <algorithm>
#include <numeric>

#include "core/random.h"
#include "realtime/active_tiles.h"

namespace lightproof::internal {
namespace {

// With fewer windows, their spread says too little about the error.
constexpr int kLeastWindows = 2 * Viewport::kWindowsAcross;
constexpr int kMostWindows = kMaxImageSide / kWindowSide * Viewport::kWindowsAcross;
constexpr int kHighlights = Viewport::kWindowsAcross;
constexpr int kCoarsestStride = 8;

double window_area(Int2 size, const Footprint& footprint) {
  return square<double>(kWindowSide + 2 * kTileSize * apron_in_tiles(footprint)) / size.x / size.y;
}

// An overview takes a fifth of the frames that the windows do, but samples every pixel.
double overview_area(int stride) { return 0.35 / square(stride); }

// Returns the corner of every window that could be drawn. Together they cover the frame.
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

// Gives every window the same chance, and spreads the draw evenly over brightness and over the frame. Each column of
// the windows' image is then spread evenly by itself.
std::vector<int> draw_windows(std::span<const double> brightness, int count, uint64_t seed) {
  constexpr int kAcross = Viewport::kWindowsAcross;
  std::vector<int> order(brightness.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int i) { return brightness[i]; });
  // Each row of the image takes one band of brightness, within which the windows are in their order in the frame.
  const int bands = count / kAcross;
  const auto edge = [&](int64_t band) { return order.begin() + band * std::ssize(order) / bands; };
  for (int band = 0; band < bands; ++band) std::sort(edge(band), edge(band + 1));

  const uint32_t of_draw = hash(stream_seed(seed, Stream::kPilot), kWindowSide);
  std::vector<int> drawn(count);
  for (int i = 0; i < count; ++i) {
    const double place =
        (i + static_cast<double>(to_unit(hash(of_draw, i)))) / count * static_cast<double>(order.size());
    // A random turn of each row keeps a column from holding the same part of the frame in every band.
    const int row = i / kAcross;
    drawn[row * kAcross + (i + static_cast<int>(hash(of_draw, row, 1) % kAcross)) % kAcross] =
        order[static_cast<size_t>(place)];
  }
  return drawn;
}

}  // namespace

double least_sampled_area(Int2 size, const Footprint& footprint) {
  return (kLeastWindows + kHighlights) * window_area(size, footprint) + overview_area(kCoarsestStride);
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
  return SampleDesign{
      stride, clamp(static_cast<int>(rows) * Viewport::kWindowsAcross - kHighlights, kLeastWindows, kMostWindows)};
}

Sample draw_sample(const Experiment& experiment, const SampleDesign& design, double typical_luminance) {
  // Where the overview has the right amount of light, its error is still about this share of it.
  constexpr double kUsualRisk = 0.1;
  constexpr double kOverviewError = 0.03;
  const Viewport whole = experiment.scene->viewport();
  const uint64_t seed = experiment.schedule.seed;
  Sample sample{whole, whole.coarser(design.overview_stride), whole};
  sample.windows.window_size = sample.highlights.window_size = {kWindowSide, kWindowSide};
  // A highlight of a few pixels can hold much of the light, and only a look at every pixel is sure to find it.
  const std::vector<float> glance =
      luminance_component().values(experiment.render_truth({.budget = {1}, .seed = seed + 1}).image);
  {
    const ViewportScope coarse(experiment, sample.overview);
    sample.overview_truth = experiment.rough_truth(seed + 2, kOverviewError, typical_luminance);
  }
  const std::vector<float> overview = luminance_component().values(sample.overview_truth.image);
  const std::vector<Int2> corners = all_windows(whole.size);
  std::vector<double> brightness;
  for (const Int2 corner : corners) {
    const double light = brightness.emplace_back(mean_in_window(glance, whole, corner));
    sample.risks.push_back(abs(light - mean_in_window(overview, sample.overview, corner)) + kUsualRisk * light);
  }
  for (int i = 0; i < kHighlights; ++i) {
    const auto riskiest = std::ranges::max_element(sample.risks);
    sample.highlights.windows.push_back(corners[riskiest - sample.risks.begin()]);
    *riskiest = -1;
  }
  sample.drawn = draw_windows(brightness, design.window_count, seed);
  for (const int place : sample.drawn) sample.windows.windows.push_back(corners[place]);
  const ViewportScope highlights(experiment, sample.highlights);
  sample.highlights_truth = experiment.rough_truth(seed + 3, 0, typical_luminance);
  return sample;
}

}  // namespace lightproof::internal
