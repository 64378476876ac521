// An experiment is a scene and a real-time method, ready to be run with one change or another.
#pragma once

#include <memory>

#include "analysis/change.h"
#include "analysis/statistics.h"
#include "realtime/simulate.h"
#include "reference/render.h"

namespace lightproof::internal {

struct Experiment {
  DeviceScene* scene = nullptr;
  Accelerator* opaque_pass = nullptr;
  Schedule schedule;
  // Makes the method with the user's settings, and then the assignments, which have the form NAME=VALUE.
  std::function<std::unique_ptr<RealtimeMethod>(std::span<const std::string> assignments)> make_method;
  Progress progress = ignore_progress;
  LightKind light = LightKind::kDirect;
  double ev100 = 0;
  Progress unseen_progress = ignore_progress;  // Work within a task reports here, so that the caller can cancel it.
  // If the scene's viewport is a sample of windows, the whole frame is also run with this stride. Otherwise it is 0.
  int overview_stride = 0;

  // Returns the experiment that gives a sample's overview. It needs only a likeness, and so takes fewer frames.
  Experiment for_overview() const;
  // Returns the experiment with these assignments made after all others.
  Experiment with(std::vector<std::string> assignments) const;

  // Renders the light that the method answers for, at the scene's present pose.
  Render render_truth(RenderSettings settings) const;
  // Renders a quick reference at the scene's present pose. The statistics allow for a reference's own error, so this
  // serves for all but the final figures. With a `typical_luminance`, it has the lights' totals.
  Render rough_truth(uint64_t seed, double least_error = 0, std::optional<double> typical_luminance = {}) const;
};

// While one of these lasts, the experiment's scene is seen through another viewport.
class ViewportScope {
 public:
  ViewportScope(const Experiment& experiment, Viewport viewport);
  ViewportScope(const ViewportScope&) = delete;
  ViewportScope& operator=(const ViewportScope&) = delete;
  ~ViewportScope() { look_through(std::move(earlier_)); }

 private:
  void look_through(Viewport viewport) const;

  const Experiment* experiment_;
  Viewport earlier_;
};

// While one of these lasts, the experiment's lights are edited.
class EditScope {
 public:
  EditScope(const Experiment& experiment, std::vector<LightEdit> edits);
  EditScope(const EditScope&) = delete;
  EditScope& operator=(const EditScope&) = delete;
  ~EditScope() { edit_lights({}); }

 private:
  void edit_lights(std::vector<LightEdit> edits) const;

  const Experiment* experiment_;
};

}  // namespace lightproof::internal
