// This class estimates a full-size frame's totals from a sample.
//
// The overview covers the whole frame but has the wrong size. The windows say by how much it is wrong. Their sum is the
// difference estimator of Sarndal, Swensson and Wretman 1992, "Model Assisted Survey Sampling", which is unbiased
// however poor the overview is. A poor one only widens the interval.
#pragma once

#include "analysis/sample.h"

namespace lightproof::internal {

// One quantity is given at each pixel of the three parts of a sample.
struct SampledPlane {
  std::vector<float> windows, overview, highlights;
};

class SampleEstimator {
 public:
  // `sample` must outlive the estimator.
  explicit SampleEstimator(const Sample& sample) : sample_(&sample) {}

  // Returns the total of `part` as a share of the total of `light`. `in_highlights` is that share within the
  // highlights, whose interval tells their noise.
  Estimate share(const SampledPlane& part, const SampledPlane& light, const Estimate& in_highlights) const;
  Estimate energy_bias(const SampledPlane& test, const SampledPlane& truth, const Estimate& in_highlights) const;
  // Returns the mean of a FLIP map or the like. Pixels near a window's edge are left out, since such a map looks across
  // the edge into another window. The map needs no highlights.
  Estimate perceived_mean(const SampledPlane& map) const;
  // Returns how far the overview's `part` is from the windows', relative to its own size, in a typical window.
  double relative_mismatch(const SampledPlane& part) const;

 private:
  struct Means {
    std::vector<double> fine, coarse;  // Each window has an entry in both.
  };
  Means means_in(const Viewport& part, std::span<const float> image, std::span<const float> overview,
                 int margin = 0) const;
  // Returns how wrong the overview is in each drawn window that is no highlight, and 0 in the others.
  std::vector<double> corrections(const SampledPlane& plane) const;
  double whole_mean(const SampledPlane& plane) const;
  double highlights_share() const {
    return static_cast<double>(sample_->highlights.windows.size()) / static_cast<double>(sample_->risks.size());
  }

  const Sample* sample_;
};

}  // namespace lightproof::internal
