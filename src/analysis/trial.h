// A trial measures one configuration of a method in one shot, from a few runs.
#pragma once

#include "analysis/experiment.h"
#include "analysis/outcome.h"
#include "analysis/visible_share.h"
#include "reference/render.h"

namespace lightproof::internal {

// A shot's truth is that of its viewport's image. A sample of windows also has one for its overview.
struct Truths {
  const Render* own = nullptr;
  const Render* overview = nullptr;
};

// Returns how many runs a piece of advice is tried for. A sample spends its work on more windows instead.
inline int advice_runs(bool is_sampled) { return is_sampled ? 2 : 4; }

// Returns the image's colours, at most 960 pixels across.
Image shrunk_for_a_page(const Image& image);

class Trial {
 public:
  // `truth` must outlive the trial.
  Trial(const Experiment& experiment, const Image& truth)
      : device_(experiment.scene->device()),
        viewport_(experiment.scene->viewport()),
        truth_(&truth),
        visible_(device_, truth, experiment.ev100) {}

  void add_run(const Image& run);
  // If the runs are of a sample's windows, `overview` is the trial of its whole frame.
  Outcome judge(const Simulation& simulation, const Trial* overview = nullptr) const;

 private:
  std::vector<float> flip() const;

  Device device_;
  Viewport viewport_;
  const Image* truth_;
  Moments luminance_;
  VisibleShare visible_;
  Image first_run_;
};

// Every trial of an experiment uses the same random numbers, so that most of their noise drops out of a comparison.
// Edited lights are judged against a rough truth of their own.
Outcome run_trial(const Experiment& experiment, Truths truths, const Change& change, int runs,
                  const Progress& progress);

}  // namespace lightproof::internal
