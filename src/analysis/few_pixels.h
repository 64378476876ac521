// This file checks whether a figure for the whole image rests on a few of its pixels.
#pragma once

#include <optional>

#include "analysis/estimate.h"
#include "analysis/signal.h"

namespace lightproof::internal {

// This describes the brightest pixels of either image, where they make much of the energy bias.
struct FewPixels {
  double share_of_pixels = 0;     // The share is at most a hundredth.
  double energy_bias = 0;         // This is their part in the bias, as a share of the reference's total.
  double others_energy_bias = 0;  // This is the bias of all the other pixels, taken by themselves.
  double luminance = 0;           // This is their mean luminance, in the brighter image.
};

// Returns nothing unless leaving the pixels out would change the energy bias by a quarter, and by half a point.
std::optional<FewPixels> find_few_pixels(const Signal& reference, const Signal& test, const Estimate& energy_bias);

// Returns the part of one run's mean square relative error that comes from the worst hundredth of the pixels.
double worst_hundredths_share(const Signal& reference, const Signal& test);

}  // namespace lightproof::internal
