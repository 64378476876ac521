#include "analysis/frame_judge.h"

namespace lightproof::internal {

FrameJudge::FrameJudge(const Experiment& experiment, const Signal& last_truth)
    : experiment_(&experiment), last_truth_(&last_truth) {
  const Scene& scene = experiment.scene->scene();
  if (!scene.changes_between(experiment.schedule.time_of(0), experiment.schedule.end_time_s)) return;
  last_moment_ = hash_.emplace(scene, experiment.scene->viewport().camera).at(experiment.schedule.end_time_s);
}

void FrameJudge::add(int frame, const Image& image) {
  const Schedule& schedule = experiment_->schedule;
  const std::string moment = hash_ ? hash_->at(schedule.time_of(frame)) : "";
  const bool changed = std::exchange(moment_, moment) != moment;
  if (changed && moment != last_moment_) truth_ = Signal(experiment_->rough_truth(schedule.seed + frame + 1).image);
  timeline_.add(moment == last_moment_ ? *last_truth_ : truth_, Signal(image), changed && frame > 0, changed);
}

}  // namespace lightproof::internal
