// A study compares a real-time method with the reference, and says why it errs and what to change.
#pragma once

#include "analysis/advice.h"
#include "analysis/comparison.h"
#include "analysis/timeline.h"
#include "reference/render.h"

namespace lightproof::internal {

struct StudyPlan {
  std::vector<Region> regions;
  double ev100 = 0;
  double typical_luminance = 1;
  int most_advice = 0;
};

struct Study {
  Simulation simulation;
  Comparison comparison;
  Ledger ledger;
  std::vector<LightBlame> lights;  // This is empty unless the method can tell the lights apart.
  OverTime over_time;              // This follows the first run.
  Outcome before_advice;
  std::vector<Advice> advice;  // The most helpful advice comes first.
};

// Throws InputError if the reference has none of the light that the method is meant to give.
void check_is_lit(const Image& truth, LightKind light);

// `truth` must have its lights' totals. Throws as check_is_lit() does.
Study run_study(const Experiment& experiment, const Render& truth, const StudyPlan& plan);

}  // namespace lightproof::internal
