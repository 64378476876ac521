// Error over time: in each frame, from one frame to the next, and after a change.
#pragma once

#include "analysis/statistics.h"

namespace lightproof::internal {

struct FrameErrors {
  std::optional<ErrorStatistics> errors;  // none where the truth is black
  std::optional<double> flicker;  // how much the error changed since the frame before, as a relative root mean square
  bool truth_changed = false;
  std::optional<Quantiles> typical_flicker;  // the size of that change, over the lit pixels
};

// What followed a stretch of frames in which the truth changed. The first frame counts as one, like a camera cut.
struct Recovery {
  int first_frame = 0, last_frame = 0;  // of the change
  double peak_error = 0;
  std::optional<double> error_before;  // in the frame before the change
  bool was_watched = false;            // whether enough still frames followed to tell
  // Until the error had come nine tenths of the way down to where it settled. None if it was still falling, or stayed
  // high.
  std::optional<int> frames;
  std::optional<double> settled_error;
};

struct OverTime {
  std::vector<FrameErrors> frames;
  std::vector<Recovery> recoveries;
  // These two are over the second half of the frames.
  std::optional<double> flicker;
  std::optional<Quantiles> typical_flicker;
};

class Timeline {
 public:
  // `noise_is_fresh` says that this truth's own error is independent of the last one's.
  void add(const Signal& truth, const Signal& test, bool truth_changed, bool noise_is_fresh = false);
  OverTime result() const;

 private:
  std::vector<FrameErrors> frames_;
  std::vector<float> last_error_, last_variance_;
};

// Whether two truths differ by more than their noise is likely to explain.
bool differ_visibly(const Signal& a, const Signal& b);

}  // namespace lightproof::internal
