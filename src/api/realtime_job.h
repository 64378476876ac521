// A real-time job runs one method on one scene, and records where its images came from.
#pragma once

#include "analysis/experiment.h"
#include "api/realtime_plan.h"
#include "report/report.h"

namespace lightproof::internal {

class RealtimeJob {
 public:
  // The first three arguments must outlive the job.
  RealtimeJob(Workspace& workspace, const RealtimePlan& plan, const ChosenMethod& method, int overview_stride = 0);

  const Experiment& experiment() const { return experiment_; }

  // Records in the header where the image of this frame came from.
  void stamp(int frame, Image& image) const;
  void tell_how_it_went(const Simulation& simulation);
  // Adds the scene, the settings and the warnings so far to the report.
  void describe(const std::string& job, Report& report) const;

  // An inspector gets each finished and stamped image, while the method's buffers still hold its frame.
  using Inspector = std::function<void(const RealtimeMethod& method, Image& image)>;
  // Runs the method, and tells the caller its time, its rays and its warnings.
  Simulation run(const Inspector& inspector = {});

 private:
  Workspace* workspace_;
  const ChosenMethod* method_;
  Experiment experiment_;
  std::string switches_megalights_off_;
  std::vector<std::string> own_warnings_;
};

// Returns the scene's name, with its camera's if it has several.
std::string name_of_shot(const Workspace& workspace);

Costs to_costs(const Simulation& simulation);

}  // namespace lightproof::internal
