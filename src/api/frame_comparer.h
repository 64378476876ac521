// Reading the files of a comparison, a moment at a time, and judging them.
#pragma once

#include "analysis/alignment.h"
#include "analysis/comparison.h"
#include "analysis/visible_share.h"
#include "api/frame_pairs.h"
#include "api/regions.h"

namespace lightproof::internal {

struct JudgedFrame {
  std::shared_ptr<const Image> reference;
  Image test;
  std::optional<double> ev100;  // none if both images hold display values
  Comparison comparison;
  bool is_unlit = false;  // the reference has no light, so the comparison has only its metrics and visible share
  bool are_both_lightproofs = false;
  bool runs_are_frames = false;  // the test images turned out not to be independent
};

class FrameComparer {
 public:
  // `options` and `checks` must outlive it. Throws InputError at a bad scale.
  FrameComparer(const CompareOptions& options, Device device, ImageChecks& checks);

  // A reference without light is an InputError, unless it is one of many or the test has no light either.
  JudgedFrame judge(const FrameFiles& files, bool is_one_of_many);

  double scale() const { return scale_.value_or(1); }

 private:
  void read_reference(const FrameFiles& files);
  Image read_run(const Path& file, const Signal& reflected);
  // The frame comes with its first run, and leaves with the mean of them all.
  void average(const std::vector<Path>& files, Comparator& comparator, VisibleShare& visible, JudgedFrame& frame);

  const CompareOptions* options_;
  Device device_;
  ImageChecks* checks_;
  std::optional<double> scale_;  // none until it is fitted
  Path reference_file_;
  std::shared_ptr<const Image> reference_;
  std::vector<uint32_t> background_;  // of the reference
  std::unique_ptr<const AlignmentCheck> alignment_;
  std::optional<double> shown_ev100_;  // of a PNG of Lightproof's, if one side is such
};

}  // namespace lightproof::internal
