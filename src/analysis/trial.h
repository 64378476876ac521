// A trial measures one configuration of a method in one shot, from a few runs.
#pragma once

#include "analysis/outcome.h"
#include "analysis/sample.h"
#include "analysis/visible_share.h"

namespace lightproof::internal {

// Returns how many runs a piece of advice is tried for. A sample spends its work on more windows instead.
inline int advice_runs(bool is_sampled) { return is_sampled ? 2 : 4; }

inline constexpr int kPagePicturePixels = 960;
// Returns the image's colours, at most so many pixels across.
Image shrunk_for_a_page(const Image& image, int most_pixels = kPagePicturePixels);

class Trial {
 public:
  // `truth` must outlive the trial.
  Trial(const Experiment& experiment, const Image& truth)
      : device_(experiment.scene->device()),

        truth_(&truth),
        visible_(device_, truth, experiment.ev100) {}

  void add_run(const Image& run);
  Outcome judge(const Simulation& simulation) const;
  // Judges the whole frame, when this trial is of a sample's windows and the two others are of its other parts.
  Outcome judge(const Simulation& simulation, const Sample& sample, const Trial& overview,
                const Trial& highlights) const;

 private:
  std::vector<float> flip() const;
  Signal test() const { return luminance_.signal(truth_->size()); }

  Device device_;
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
