// A forecast says how long a job will take before it starts, and what sample would bring that down to a minute.
#pragma once

#include "api/shot.h"

namespace lightproof::internal {

// A workload counts a job's work in one shot, in runs of its whole frame.
struct Workload {
  // A change to the settings tends to make a frame dearer, and a study's own runs have a ledger to keep.
  double all_runs() const { return 1.3 * (study_runs + trials * runs_in_a_trial); }

  double study_runs = 0;
  double trials = 0, runs_in_a_trial = 0;
};

// Returns the share of a frame that a sampled job can run, to do `share` of the work of the whole one.
inline double sampled_area(double share, const Workload& whole, const Workload& sampled) {
  return share * whole.all_runs() / sampled.all_runs();
}

// Times a few small frames of the first shot, and tells the caller if the job will be long.
void forecast(std::span<Shot> shots, const RealtimePlan& plan, const Workload& whole, const Workload& sampled,
              double target_error);

}  // namespace lightproof::internal
