// A study compares a real-time method with the reference in one shot, and says why it errs.
#pragma once

#include "analysis/advice.h"
#include "analysis/comparison.h"
#include "analysis/model_range.h"
#include "analysis/reel.h"
#include "analysis/timeline.h"
#include "analysis/trial.h"
#include "core/error.h"

namespace lightproof::internal {

struct StudyPlan {
  std::vector<Region> regions;
  double typical_luminance = 1;
  bool prepares_advice = false;
};

struct Study {
  // Returns the study whose images show the whole picture.
  const Study& pictured() const { return overview ? *overview : *this; }
  // Frees all that has a value for each pixel, since a job may have many shots.
  void drop_images();

  Simulation simulation;
  Comparison comparison;
  Ledger ledger;
  std::vector<LightBlame> lights;  // This is empty unless the method can tell the lights apart.
  OverTime over_time;              // This follows the first run.
  std::optional<Reel> reel;
  std::shared_ptr<Study> overview;  // Only a sample of windows has an overview.
  std::optional<ModelRange> model_range;

  BroadRemedies broad_remedies;
  Outcome before_advice;
  std::vector<Advice> advice;   // The most helpful advice comes first.
  std::optional<Advice> fixes;  // This is all the advice that held, tried together.
};

// The reference has none of the light that the method is meant to give.
class NothingToJudge : public InputError {
  using InputError::InputError;
};
void check_is_lit(const Image& truth, LightKind light);

// Finds all but the advice and the model's range. The truths must have their lights' totals.
Study run_study(const Experiment& experiment, Truths truths, const StudyPlan& plan);

}  // namespace lightproof::internal
