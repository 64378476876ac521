// This class compares each frame of a run with the reference for its own moment.
#pragma once

#include "analysis/experiment.h"
#include "analysis/timeline.h"
#include "io/scene_hash.h"

namespace lightproof::internal {

class FrameJudge {
 public:
  // Both arguments must outlive the judge.
  FrameJudge(const Experiment& experiment, const Signal& last_truth);

  void add(int frame, const Image& image);
  OverTime result() const { return timeline_.result(); }

 private:
  const Experiment* experiment_;
  const Signal* last_truth_;
  std::optional<SceneHash> hash_;  // A still scene needs no hash.
  std::string moment_, last_moment_;
  Signal truth_;
  Timeline timeline_;
};

}  // namespace lightproof::internal
