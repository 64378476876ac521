// This file measures error over time: in each frame, from one frame to the next, and after a change.
#pragma once

#include "analysis/statistics.h"

namespace lightproof::internal {

struct FrameErrors {
  std::optional<ErrorStatistics> errors;  // This is empty if the reference is black.
  // Flicker is how much the error changed since the frame before, as a relative root mean square.
  std::optional<double> flicker;
  bool truth_changed = false;
  std::optional<Quantiles> typical_flicker;  // These are quantiles of that change's size, over the lit pixels.
};

// A recovery describes what followed a stretch of frames in which the reference changed. The first frame counts as a
// change, like a camera cut.
struct Recovery {
  int first_frame = 0, last_frame = 0;  // The change spans these frames.
  double peak_error = 0;
  std::optional<double> error_before;  // This is the error in the frame before the change.
  bool was_watched = false;            // This is true if enough still frames followed to tell.
  // The error took this many frames to come nine tenths of the way down to where it settled. This is empty if it was
  // still falling, or stayed high.
  std::optional<int> frames;
  std::optional<double> settled_error;
};

struct OverTime {
  std::vector<FrameErrors> frames;
  std::vector<Recovery> recoveries;
  // Both flicker figures cover the second half of the frames.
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

// Returns whether two references differ by more than their noise is likely to explain.
bool differ_visibly(const Signal& a, const Signal& b);

}  // namespace lightproof::internal
