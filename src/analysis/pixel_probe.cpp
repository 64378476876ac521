#include "analysis/pixel_probe.h"

#include <fmt/format.h>

#include "analysis/pixel_truth.h"

namespace lightproof::internal {
namespace {

std::string describe(Reach reach) {
  constexpr std::array kReasons{"off", "culled: lighting channels", "culled: range", "culled: cone or facing",
                                "culled: below the horizon"};
  return kReasons.at(static_cast<size_t>(reach));
}

std::string describe(const LightUse& use, double contribution) {
  const auto rays = std::lround(use.samples);
  const auto blocked = std::lround(use.blocked_samples);
  if (rays == 0) return contribution > 0 ? "shaded without a shadow" : "not shaded";
  if (blocked == 0 || blocked == rays) return blocked == 0 ? "shaded" : "occluded";
  return fmt::format("shaded, {} of {} rays occluded", blocked, rays);
}

std::vector<LightTruth> measure_truths(const Experiment& experiment, const FrameInputs& frame, int index) {
  const Device& device = experiment.scene->device();
  const Buffer<LightTruth> truths = device.allocate<LightTruth>(experiment.scene->view().light_count);
  MeasurePixelTruth job{frame.gbuffer, experiment.opaque_pass->tracer(), index, frame.run_seed, truths.data()};
  job.opaque_pass.scene.light_extinction_per_m = experiment.scene->scene().fog.extinction_per_m;
  device.launch(static_cast<int>(truths.size()), job);
  return truths.read();
}

PixelProbe look_into(const Experiment& experiment, const RealtimeMethod& method, const FrameInputs& frame, Int2 pixel,
                     LightTally& tally) {
  const int index = frame.gbuffer.tiling.index(pixel);
  const auto at_pixel = [&](const float* plane) {
    float value = 0;
    experiment.scene->device().backend().copy_to_host(&value, plane + index, sizeof(float));
    return value;
  };
  PixelProbe probe{.pixel = {pixel.x, pixel.y}, .has_surface = at_pixel(frame.gbuffer.depth) > 0};
  if (!probe.has_surface) return probe;
  if (frame.gbuffer.transmittance != nullptr) probe.transmittance = at_pixel(frame.gbuffer.transmittance);

  const std::vector<LightTruth> truths = measure_truths(experiment, frame, index);
  const std::vector<double> contributions = tally.end_frame();
  const std::vector<LightUse> uses = tally.uses(0);
  const std::optional<LightSelection> selection = method.explain_selection(pixel);
  probe.sampled_at = probe.pixel;
  if (selection)
    probe.sampled_at =
        selection->sampled_at ? std::optional(Pixel{selection->sampled_at->x, selection->sampled_at->y}) : std::nullopt;
  for (size_t i = 0; i < truths.size(); ++i) {
    ProbedLight light{.name = experiment.scene->scene().lights[i].name,
                      .unshadowed = truths[i].unshadowed,
                      .contribution = contributions[i],
                      .truth = truths[i].shadowed,
                      .truth_variance = truths[i].variance,
                      .fate = describe(uses[i], contributions[i])};
    const Reach reach = selection ? selection->lights[i].reach : truths[i].reach;
    if (selection) {
      const LightSelection::Entry& entry = selection->lights[i];
      light.weight = entry.weight;
      light.probability = entry.probability;
      light.unshadowed = entry.unshadowed;
      light.fate = entry.fate;
    }
    light.reaches = reach == Reach::kReaches || light.contribution > 0;
    if (!light.reaches) light.fate = describe(reach);
    probe.lights.push_back(std::move(light));
  }
  return probe;
}

}  // namespace

PixelProbe probe_pixel(const Experiment& experiment, Int2 pixel, double typical_luminance,
                       std::vector<std::string>& warnings) {
  LP_ASSERT(experiment.light == LightKind::kDirect && experiment.schedule.runs == 1);
  const std::unique_ptr<RealtimeMethod> method = experiment.make_method({});
  // One pixel's sums are small, so they can be kept more finely than an image's.
  LightTally tally(*experiment.scene, 1e-3 * typical_luminance);
  tally.restrict_to(pixel);
  FrameInputs last;
  PixelProbe probe;
  const auto look = [&](const Image& frame) {
    probe = look_into(experiment, *method, last, pixel, tally);
    probe.shown = luminance(frame.beauty()[last.gbuffer.tiling.in_rows(pixel)]);
  };
  const Simulation simulation = simulate(*experiment.scene, *experiment.opaque_pass, *method, experiment.schedule,
                                         {.after_run = look,
                                          .progress = experiment.progress,
                                          .averages_runs = false,
                                          .tally = &tally,
                                          .after_frame = [&](const FrameInputs& frame) { last = frame; }});
  warnings = simulation.costs.warnings;
  return probe;
}

}  // namespace lightproof::internal
