#include "analysis/light_guard.h"

#include <algorithm>
#include <boost/scope/defer.hpp>

#include "analysis/quantiles.h"

namespace lightproof::internal {
namespace {

// A view has lost real light if its total falls by about a just-noticeable step, or if a patch of it goes dark.
bool is_darkened(const Signal& before, const Signal& after) {
  constexpr double kMostLoss = 0.03;
  constexpr double kMostDarkenedPixels = 0.002;
  const LitPixels lit(before);
  const double darkened = parallel_sum(
      before.value.size(), [&](size_t i) { return lit.has(i) && after.value[i] < 0.5f * before.value[i] ? 1 : 0; });
  return after.mean < (1 - kMostLoss) * before.mean ||
         darkened > kMostDarkenedPixels * static_cast<double>(before.value.size());
}

bool is_needed(int light, const Render& before, const Render& after, double views_luminance) {
  const double given = before.by_light.front()[light];
  return given - after.by_light.front()[light] > max(0.25 * given, 0.002 * views_luminance);
}

}  // namespace

LightGuard::LightGuard(const Experiment& experiment, std::vector<GuardedView> views, double typical_luminance)
    : experiment_(&experiment),
      views_(std::move(views)),
      typical_luminance_(typical_luminance),
      unedited_(render_views({})) {}

// Every render has the same random numbers, so a pixel that no edit reaches does not change at all.
std::vector<Render> LightGuard::render_views(const std::vector<LightEdit>& edits) const {
  constexpr int kMostPixels = 192;
  constexpr int kSamples = 4;
  DeviceScene& scene = *experiment_->scene;
  const EditScope edited(*experiment_, edits);
  const boost::scope::defer_guard go_back([&, time_s = scene.time_s()] { scene.set_time(time_s); });
  std::vector<Render> renders;
  for (const GuardedView& view : views_) {
    scene.set_time(view.time_s);
    const ViewportScope small(*experiment_, Viewport{view.camera, scene.viewport().size}.preview(kMostPixels));
    renders.push_back(render_direct(scene, *experiment_->opaque_pass,
                                    {.budget = {kSamples}, .typical_luminance = typical_luminance_},
                                    experiment_->unseen_progress));
  }
  return renders;
}

std::vector<std::string> LightGuard::darkened_in(std::span<const Render> edited) const {
  std::vector<std::string> names;
  for (size_t i = 0; i < views_.size(); ++i) {
    if (is_darkened(Signal(unedited_[i].image), Signal(edited[i].image))) names.push_back(views_[i].name);
  }
  return names;
}

std::vector<std::string> LightGuard::darkened_by(const Change& change) const {
  return darkened_in(render_views(change.edits));
}

std::vector<std::string> LightGuard::spare_needed_lights(Proposal& proposal) const {
  const std::vector<Render> edited = render_views(proposal.change.edits);
  std::set<int> needed;
  std::vector<std::string> needing;
  for (size_t i = 0; i < views_.size(); ++i) {
    const double luminance = mean_reflected_luminance(unedited_[i].image);
    for (const LightEdit& edit : proposal.change.edits) {
      if (!is_needed(edit.light, unedited_[i], edited[i], luminance)) continue;
      needed.insert(edit.light);
      if (std::ranges::count(needing, views_[i].name) == 0) needing.push_back(views_[i].name);
    }
  }
  if (needed.empty()) return darkened_in(edited);
  if (needed.size() == proposal.change.edits.size()) return needing;
  std::erase_if(proposal.change.edits, [&](const LightEdit& edit) { return needed.contains(edit.light); });
  proposal.spared_lights.assign(needed.begin(), needed.end());
  return darkened_by(proposal.change);
}

}  // namespace lightproof::internal
