// This class compares each frame of a run with the reference for its own moment.
#pragma once

#include "analysis/experiment.h"
#include "analysis/reel.h"
#include "analysis/timeline.h"
#include "io/scene_hash.h"

namespace lightproof::internal {

class FrameJudge {
 public:
  // All arguments must outlive the judge. `last_truth` is the signal of `last_image`.
  FrameJudge(const Experiment& experiment, const Image& last_image, const Signal& last_truth);

  void add(int frame, const Image& image);
  OverTime result() const { return timeline_.result(); }
  // Only a scene that moves has a reel, and only if the image is one picture.
  std::optional<Reel> reel() const { return recorder_ ? std::optional(recorder_->result()) : std::nullopt; }

 private:
  const Experiment* experiment_;
  const Image* last_image_;
  const Signal* last_truth_;
  std::optional<SceneHash> hash_;  // A still scene needs no hash.
  std::string moment_, last_moment_;
  Image image_;
  Signal truth_;
  Timeline timeline_;
  std::optional<ReelRecorder> recorder_;
};

}  // namespace lightproof::internal
