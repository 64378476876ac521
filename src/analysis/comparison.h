// This file gathers all the statistics of a test image against a reference.
#pragma once

#include "analysis/few_pixels.h"
#include "analysis/metrics.h"
#include "analysis/statistics.h"
#include "analysis/visible_share.h"

namespace lightproof::internal {

struct Region {
  std::string name;
  std::vector<uint32_t> pixels;  // The indices count pixels in rows.
};

// A slice holds the statistics of one colour, lobe or region. There are none where the reference has no light.
struct Slice {
  std::string name;
  std::optional<ErrorStatistics> errors;
  double share_of_light = 0;  // For a lobe or region, this is its share of the reference's reflected luminance.
};

struct Comparison {
  void set_visible(const VisibleShare& visible);

  int runs = 1;
  ErrorStatistics errors;
  std::vector<Slice> channels, lobes, regions;
  std::vector<Metric> metrics;             // These measure the test image, which is the mean of its runs.
  std::vector<Metric> single_run_metrics;  // These are empty unless the test is a mean of several runs.
  std::optional<double> significant_share;
  double visible_share = 0;  // This share is for one run.
  std::optional<FewPixels> few_pixels;
  bool few_pixels_are_blown_out = false;
  double worst_hundredths_share = 0;
  double emitted_share = 0;             // This is a share of the reference's total luminance.
  std::optional<double> emission_bias;  // This is empty if the reference emits nothing.
  // A sample gives these intervals to figures that a whole image would give none, under their names in a report.
  std::map<std::string, Estimate> sampling_intervals;
  Image maps;  // The image has the channels named below, as far as they can be known.
};

namespace map_channel {
inline constexpr const char* kBias =
    "bias.Y";  // The bias is signed and relative. It includes noise if the two cannot be told apart.
inline constexpr const char* kNoise = "rel_noise.Y";
inline constexpr const char* kSignificant = "significant.Y";
inline constexpr const char* kVisible = "visible.Y";  // A viewer would see the error in this share of the runs.
inline constexpr const char* kFlip = "flip.Y";        // The FLIP map is for one run.
}  // namespace map_channel

// The comparator takes a method's runs one by one, then judges their average.
class Comparator {
 public:
  // `reference` must outlive the comparator.
  explicit Comparator(const Image& reference, std::vector<Region> regions = {});
  Comparator(const Comparator&) = delete;
  Comparator& operator=(const Comparator&) = delete;

  void add_run(const Image& run);
  // See measure_metrics() for `ev100`. The visible share is left to a VisibleShare, which must also be given each run.
  Comparison judge(const Device& device, const Image& test, std::optional<double> ev100) const;

  const Signal& reference() const { return luminance_; }

 private:
  void add_slices(const Image& test, const Signal& test_luminance, Comparison& result) const;
  void add_maps(const Image& test, const Signal& test_luminance, Comparison& result) const;

  const Image* reference_;
  Signal luminance_;
  RunSpread spread_;
  std::vector<Region> regions_;
  std::vector<std::vector<double>> region_run_means_;
};

}  // namespace lightproof::internal
