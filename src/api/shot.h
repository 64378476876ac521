// A shot is one camera at one moment, with the truth that a study or a sweep judges it by.
#pragma once

#include "analysis/trial.h"
#include "api/realtime_job.h"
#include "api/stored_truth.h"
#include "lightproof/study.h"

namespace lightproof::internal {

struct TruthRequest {
  Path file;  // The truth is stored under this name within the job's folder.
  double target_error = 0;
  bool with_light_totals = false;
  // If this is set, the shot is sampled, for this share of the work of running its whole frame.
  std::optional<double> sampled_area;
};

class Shot {
 public:
  // The scene and the plan must outlive the shot.
  Shot(const lightproof::Scene& scene, const RealtimePlan& plan, Workspace::Setup setup, Messenger messenger)
      : scene_(&scene), plan_(&plan), setup_(std::move(setup)), messenger_(std::move(messenger)) {}

  // Puts the scene on the device, unless it is still there.
  Workspace& workspace();
  // Frees the device's memory for other shots, if the scene is large. No job of this shot may be used afterwards.
  void make_way();
  // Throws NothingToJudge if the shot is unlit.
  void find_truth(const OutputFolder* folder, const TruthRequest& request);

  RealtimeJob job(const ChosenMethod& method) {
    return {workspace(), *plan_, method, sample_ ? sample_->overview.stride : 0};
  }
  bool is_sampled() const { return sample_.has_value(); }
  StoredTruth& stored_truth() { return *truth_; }
  Truths truths() const { return {&truth_->render(), sample_ ? &*sample_ : nullptr}; }
  // Returns the truth of the whole picture, which for a sample is coarse.
  const Image& pictured_truth() const { return sample_ ? sample_->overview_truth.image : truth_->render().image; }
  int camera() const { return setup_.viewport.camera; }
  // Returns the moment of the last frame, once the shot has had a workspace.
  double time_s() const { return time_s_; }

  std::string name;
  Path folder;  // This is the shot's folder within the job's. It is empty for a job's only shot.
  bool keeps_workspace = true;

 private:
  void choose_sample(double area);
  void drop_sample();

  const lightproof::Scene* scene_;
  const RealtimePlan* plan_;
  Workspace::Setup setup_;
  Messenger messenger_;
  std::unique_ptr<Workspace> workspace_;
  std::unique_ptr<StoredTruth> truth_;
  std::optional<Sample> sample_;
  double time_s_ = 0;
};

// Throws InputError at a bad option.
std::vector<Shot> choose_shots(const lightproof::Scene& scene, const RealtimePlan& plan, const ShotOptions& options,
                               const Messenger& messenger);
// Finds each shot's truth, in the shot's own folder. An unlit shot is left out with a warning, which is also returned,
// unless no shot is lit.
std::vector<std::string> find_truths(std::vector<Shot>& shots, const OutputFolder* folder, const TruthRequest& request);

}  // namespace lightproof::internal
