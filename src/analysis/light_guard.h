// The light guard keeps an edit that suits one view from putting out the light in another.
#pragma once

#include "analysis/advice.h"
#include "reference/render.h"

namespace lightproof::internal {

struct GuardedView {
  std::string name;
  int camera = 0;
  double time_s = 0;
};

class LightGuard {
 public:
  // `experiment` must outlive the guard. Each view is judged on a small render of the truth.
  LightGuard(const Experiment& experiment, std::vector<GuardedView> views, double typical_luminance);

  // Moves the lights that would lose much of what they give to some view into the proposal's spared ones, unless that
  // would leave none. Returns the names of the views that the proposal then still darkens.
  std::vector<std::string> spare_needed_lights(Proposal& proposal) const;
  std::vector<std::string> darkened_by(const Change& change) const;

 private:
  std::vector<Render> render_views(const std::vector<LightEdit>& edits) const;
  std::vector<std::string> darkened_in(std::span<const Render> edited) const;

  const Experiment* experiment_;
  std::vector<GuardedView> views_;
  double typical_luminance_;
  std::vector<Render> unedited_;
};

}  // namespace lightproof::internal
