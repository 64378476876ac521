// This class estimates a full-size frame's totals from a sample.
//
// The overview covers the whole frame but has the wrong size. The windows say by how much it is wrong. Their sum is the
// difference estimator of Sarndal, Swensson and Wretman 1992, "Model Assisted Survey Sampling", which is unbiased
// however poor the overview is. A poor one only widens the interval.
#pragma once

#include "analysis/estimate.h"
#include "scene/viewport.h"

namespace lightproof::internal {

// One quantity is given at each pixel of the windows' image, and at each pixel of the overview.
struct SampledPlane {
  std::span<const float> windows, overview;
};

class SampleEstimator {
 public:
  SampleEstimator(Viewport sample, int overview_stride);

  // Returns the total of `part` as a share of the total of `light`.
  Estimate share(SampledPlane part, SampledPlane light) const;
  Estimate energy_bias(SampledPlane test, SampledPlane truth) const;
  // Returns the mean of a FLIP map or the like. Pixels near a window's edge are left out, since such a map looks across
  // the edge into another window.
  Estimate perceived_mean(SampledPlane map) const;
  // Returns how far the overview's `part` is from the windows', relative to its own size, in a typical window.
  double relative_mismatch(SampledPlane part) const;

 private:
  struct Means {
    std::vector<double> fine, coarse;  // Each window has an entry in both.
    double whole = 0;                  // This is the estimate of the mean over the full-size frame.
  };
  Means means_of(SampledPlane plane, int margin = 0) const;

  Viewport sample_, coarse_;
};

}  // namespace lightproof::internal
