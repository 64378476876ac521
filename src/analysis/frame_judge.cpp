#include "analysis/frame_judge.h"

namespace lightproof::internal {

FrameJudge::FrameJudge(const Experiment& experiment, const Image& last_image, const Signal& last_truth)
    : experiment_(&experiment), last_image_(&last_image), last_truth_(&last_truth) {
  const Scene& scene = experiment.scene->scene();
  if (!scene.changes_between(experiment.schedule.time_of(0), experiment.schedule.end_time_s)) return;
  last_moment_ = hash_.emplace(scene, experiment.scene->viewport().camera).at(experiment.schedule.end_time_s);
  if (const Viewport& view = experiment.scene->viewport(); view.is_whole() || view.is_crop())
    recorder_.emplace(last_image.size(), experiment.schedule.frames, experiment.ev100);
}

void FrameJudge::add(int frame, const Image& image) {
  const Schedule& schedule = experiment_->schedule;
  const std::string moment = hash_ ? hash_->at(schedule.time_of(frame)) : "";
  const bool changed = std::exchange(moment_, moment) != moment;
  if (changed && moment != last_moment_) {
    image_ = experiment_->rough_truth(schedule.seed + frame + 1).image;
    truth_ = Signal(image_);
  }
  timeline_.add(moment == last_moment_ ? *last_truth_ : truth_, Signal(image), changed && frame > 0, changed);
  if (recorder_) recorder_->add(image, moment == last_moment_ ? *last_image_ : image_, changed);
}

}  // namespace lightproof::internal
