// This file computes the usual single figures for the difference between two images.
#pragma once

#include <optional>

#include "analysis/flip.h"
#include "analysis/signal.h"

namespace lightproof::internal {

inline constexpr std::array kMetricNames{"mse", "rel_mse", "mae", "smape", "psnr", "ssim", "flip"};

struct Metric {
  std::string name;
  double value = 0;  // PSNR is infinite for identical images.
  std::string formula;
};

struct Metrics {
  std::vector<Metric> figures;
  std::vector<float> flip_map;
};

// PSNR and SSIM judge what a display shows: radiance exposed at `ev100` and tone-mapped or, without one, the display
// values that the images were read from. Throws InputError if the values are too large to give a figure.
Metrics measure_metrics(const Device& device, const Image& reference, const Signal& reference_luminance,
                        const Planes<const float>& test, std::optional<double> ev100);

}  // namespace lightproof::internal
