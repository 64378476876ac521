// The usual single figures for the difference between two images.
#pragma once

#include "analysis/flip.h"
#include "analysis/luminance_planes.h"

namespace lightproof {

struct Metric {
  std::string name;
  double value = 0;
  std::string formula;
};

std::vector<Metric> measure_metrics(const Device& device, const Image& reference,
                                    const LuminancePlanes& reference_luminance, const Planes<const float>& test,
                                    DynamicRange range);

}  // namespace lightproof
