#include "analysis/flip.h"

#include <algorithm>
#include <numeric>

#include "analysis/flip_kernels.h"
#include "core/parallel.h"

namespace lightproof::internal {
namespace {

using flip::Taps;

constexpr double kPixelsPerDegree = 3840 * std::numbers::pi / 180;

template <class Shape>
Taps tabulate(Shape shape) {
  Taps taps{};
  for (int i = 0; i <= flip::kRadius; ++i) taps[i] = static_cast<float>(shape(i));
  return taps;
}

// Sums the taps on both sides of an even filter.
double total(const Taps& taps) { return 2 * std::accumulate(taps.begin(), taps.end(), 0.0) - taps[0]; }

Taps scaled(const Taps& taps, double factor) {
  return tabulate([&](int i) { return taps[i] * factor; });
}

flip::Filters make_filters() {
  // Each contrast sensitivity function is a Gaussian, whose width b is given in frequency.
  const auto sensitivity = [](double b) {
    return tabulate([&](int i) { return std::exp(-square(std::numbers::pi * i / kPixelsPerDegree) / b); });
  };
  const auto normalised = [](const Taps& taps) { return scaled(taps, 1 / total(taps)); };
  const Taps wide = sensitivity(0.04);
  const Taps narrow = sensitivity(0.025);
  const double wide_weight = 34.1 / sqrt(0.04);
  const double narrow_weight = 13.5 / sqrt(0.025);
  const double both = wide_weight * square(total(wide)) + narrow_weight * square(total(narrow));

  // The feature detectors are derivatives of a Gaussian, with their positive and negative weights each summing to 1.
  const double deviation = 0.5 * 0.082 * kPixelsPerDegree;
  const Taps gaussian =
      tabulate([&](int i) { return i > std::ceil(3 * deviation) ? 0 : std::exp(-0.5 * square(i / deviation)); });
  const Taps edge = tabulate([&](int i) { return static_cast<double>(i) * gaussian[i]; });
  const Taps point = tabulate([&](int i) { return (square(i / deviation) - 1) * gaussian[i]; });
  const double positive = total(tabulate([&](int i) { return max(point[i], 0.0f); }));
  const double negative = positive - total(point);
  return {normalised(sensitivity(0.0047)),
          normalised(sensitivity(0.0053)),
          scaled(wide, sqrt(wide_weight / both)),
          scaled(narrow, sqrt(narrow_weight / both)),
          normalised(gaussian),
          scaled(edge, 2 / total(edge)),
          tabulate([&](int i) { return point[i] / (point[i] > 0 ? positive : negative); })};
}

// The first exposure takes the brightest pixel to 0.85 on the tone curve, and the last takes the median there.
std::vector<float> exposures_for(const Planes<const float>& reference) {
  constexpr double kRadianceAtTarget = 2.11887232;
  std::vector<float> values(reference.channels[0].size());
  parallel_for(values.size(), [&](size_t i) { values[i] = luminance(reference[i]); });
  const float brightest = std::ranges::max(values);
  if (brightest <= 0) return {1};
  const auto median = [&] {
    std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
    return values[values.size() / 2];
  };
  float typical = median();
  // In a frame that is mostly black, the paper's range has no end. The median of the lit pixels gives it one.
  constexpr float kBlack = 0x1p-30f;
  if (typical <= kBlack * brightest) {
    std::erase_if(values, [&](float value) { return value <= kBlack * brightest; });
    typical = median();
  }
  const double stops = std::log2(static_cast<double>(brightest) / typical);
  std::vector<float> exposures(static_cast<size_t>(max(std::ceil(stops), 2.0)));
  for (size_t i = 0; i < exposures.size(); ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(exposures.size() - 1);
    exposures[i] = static_cast<float>(kRadianceAtTarget / brightest * std::exp2(stops * share));
  }
  return exposures;
}

Buffer<float> upload_with_margins(const Device& device, const flip::Job& job, int width,
                                  const Planes<const float>& image) {
  std::vector<float> padded(3 * job.plane_size());
  parallel_for(3 * static_cast<size_t>(job.rows), [&](size_t row) {
    const std::span<const float> source = image.channels[row / job.rows].subspan(row % job.rows * width);
    for (int x = 0; x < job.row_length; ++x)
      padded[row * job.row_length + x] = source[clamp(x - flip::kMargin, 0, width - 1)];
  });
  return device.upload(padded);
}

// An exposure of 0 leaves out the tone curve.
std::vector<float> worst_over_exposures(const Device& device, Int2 size, const Planes<const float>& reference,
                                        const Planes<const float>& test, const std::vector<float>& exposures) {
  const flip::Job job{(divide_up(size.x, flip::kMargin) + 2) * flip::kMargin, size.y, make_filters(),
                      flip::color_distance(Rgb(0, 1, 0), Rgb(0, 0, 1))};
  const int count = job.row_length * job.rows;
  const std::array images{upload_with_margins(device, job, size.x, reference),
                          upload_with_margins(device, job, size.x, test)};
  const std::array planes{device.allocate<float>(flip::kPlaneCount * job.plane_size()),
                          device.allocate<float>(flip::kPlaneCount * job.plane_size())};
  const Buffer<float> opponent = device.allocate<float>(3 * job.plane_size());
  const Buffer<float> error = device.allocate<float>(job.plane_size());
  for (const float exposure : exposures) {
    for (size_t i = 0; i < 2; ++i) {
      device.launch(count, flip::ToOpponent{job, images[i].data(), opponent.data(), exposure});
      device.launch(count, flip::FilterRows{job, opponent.data(), planes[i].data()});
    }
    device.launch(count, flip::Judge{job, planes[0].data(), planes[1].data(), error.data()});
  }

  const std::vector<float> padded = error.read();
  std::vector<float> map;
  map.reserve(reference.channels[0].size());
  for (auto row = padded.begin(); row != padded.end(); row += job.row_length) {
    map.insert(map.end(), row + flip::kMargin, row + flip::kMargin + size.x);
  }
  return map;
}

}  // namespace

std::vector<float> flip_map(const Device& device, Int2 size, const Planes<const float>& reference,
                            const Planes<const float>& test, DynamicRange range) {
  return worst_over_exposures(device, size, reference, test,
                              range == DynamicRange::kHigh ? exposures_for(reference) : std::vector<float>{0});
}

std::vector<float> displayed_flip_map(const Device& device, Int2 size, const Planes<const float>& reference,
                                      const Planes<const float>& test, std::optional<double> ev100) {
  // FLIP scales light by 0.6 before the tone curve, and to_display() does not.
  return worst_over_exposures(device, size, reference, test,
                              {static_cast<float>(ev100 ? std::exp2(-*ev100) / 0.6 : 0)});
}

}  // namespace lightproof::internal
