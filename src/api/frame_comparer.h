// The frame comparer reads a comparison's images, one moment at a time, and judges them.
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
  std::optional<double> ev100;  // There is no exposure if both images hold display values.
  Comparison comparison;
  bool is_unlit = false;  // If the reference has no light, the comparison has only its metrics and its visible share.
  bool are_both_lightproofs = false;
  bool runs_are_frames = false;  // This is set if the test images turned out not to be independent.
};

class FrameComparer {
 public:
  // `options` and `checks` must outlive the comparer. Throws InputError at a bad scale.
  FrameComparer(const CompareOptions& options, Device device, ImageChecks& checks);

  // Throws InputError at a reference without light, unless it is one of many or the test has no light either.
  JudgedFrame judge(const FrameFiles& files, bool is_one_of_many);

  // These two let a caller read and check runs without judging them. `reflected` is the reference's signal.
  void set_reference(Image reference);
  Image read_run(const Path& file, const Signal& reflected);

  double scale() const { return scale_.value_or(1); }

 private:
  void read_reference(const FrameFiles& files);
  // Replaces the frame's test image, which holds the first run, with the mean of all the runs.
  void average(const std::vector<Path>& files, Comparator& comparator, VisibleShare& visible, JudgedFrame& frame);

  const CompareOptions* options_;
  Device device_;
  ImageChecks* checks_;
  std::optional<double> scale_;  // A scale that is to be fitted is absent until the first run is read.
  Path reference_file_;
  std::shared_ptr<const Image> reference_;
  std::vector<uint32_t> background_;  // These are the reference's background pixels.
  std::unique_ptr<const AlignmentCheck> alignment_;
  // If only one side is a PNG that Lightproof wrote, the other side is tone-mapped at this exposure to match it.
  std::optional<double> shown_ev100_;
};

}  // namespace lightproof::internal
