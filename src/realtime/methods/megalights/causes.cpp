#include "realtime/methods/megalights/causes.h"

#include <fmt/format.h>

#include "realtime/stages/direct/causes.h"
#include "realtime/stages/settings.h"

namespace lightproof::internal::megalights {
namespace {

std::string assign(const char* name, double value) { return fmt::format("r.MegaLights.{}={:.7g}", name, value); }

Remedy remedy_for_cap(const Settings& settings) {
  Remedy remedy{"Raise the weight cap", {assign("MaxShadingWeight", clamp(10.0 * settings.max_weight, 200.0, 1e30))}};
  if (settings.max_hidden_weight < settings.max_weight) {
    remedy.assignments.push_back(
        assign("MaxShadingWeightForHiddenLight", max(10.0 * settings.max_hidden_weight, 50.0)));
  }
  return remedy;
}

Remedy remedy_for_noise(const Configuration& configuration, const Scene& scene) {
  const auto settings = configuration.get<Settings>();
  const auto is_sun = [](const Light& light) { return light.shape == LightShape::kDirectional; };
  if (settings.samples_directional != 0 && any_light(scene, is_sun))
    return {"Leave directional lights unsampled", {assign("DirectionalLights", 0)}};
  if (configuration.get<DeferredSettings>().temporal == 0)
    return {"Turn the temporal filter on", {assign("Temporal", 1)}};
  if (settings.samples_per_pixel < 16)
    return {"Take more samples", {assign("NumSamplesPerPixel", settings.samples_per_pixel < 4 ? 4 : 16)}};
  return {};
}

}  // namespace

std::vector<Cause> list_causes(const Configuration& settings, const Scene& scene, double wanted_capacity_per_cell) {
  const auto s = settings.get<Settings>();
  const bool has_area_lights = any_light(scene, [](const Light& light) { return !light.is_delta(); });
  const std::vector<std::string> usual_guiding{assign("GuideByHistory.LightHiddenWeight", 0.1),
                                               assign("GuideByHistory.LightHiddenWeightForHistoryMiss", 0.4)};
  Cause selection =
      cause_under(settings, "light_selection", "light selection",
                  "One random number makes every choice of a reservoir, and runs out of bits among many lights.");
  if (s.guide_mode == 2 && s.hidden_quadrant_weight == 0 && has_area_lights) {
    selection.is_on = true;
    selection.neutral.push_back(assign("GuideByHistory.AreaLightHiddenWeight", 0.25));
  }

  std::vector<Cause> causes = light_causes(settings, scene, wanted_capacity_per_cell);
  causes.insert(
      causes.end(),
      {cause_under(
           settings, "early_cull", "the early cull",
           "Lights that seem dim are dropped before the material is looked at, and their highlights with them.",
           s.min_sample_weight > 0,
           {"Cull dim lights later", {assign("LightAttenuationFalloff", s.attenuation_falloff < 0.5f ? 0.8 : 0)}}),
       cause_under(settings, "min_sample_weight", "the minimum sample weight",
                   "A light that adds little to a pixel is faded out, and never sampled.", true,
                   {"Lower the minimum sample weight", {assign("MinSampleWeight", s.min_sample_weight / 10)}}),
       {"history_guiding",
        "history guiding",
        "At a hidden weight of 0, a light that a tile did not see last frame is never tried again.",
        s.guide_mode > 0 && min(s.hidden_weight, s.hidden_weight_without_history) == 0,
        false,
        {"Give hidden lights a chance", usual_guiding},
        usual_guiding},
       selection,
       cause_under(settings, "weight_cap", "the weight cap",
                   "A sampled light stands for the others, but may be scaled up only so far. What lies beyond is lost.",
                   true, remedy_for_cap(s)),
       cause_under(settings, "downsample", "downsampling",
                   "Pixels borrow a neighbour's lights and shadows, which blurs shadows and misses small highlights.",
                   true, {"Sample lights for every pixel", {assign("DownsampleMode", 0)}})});
  add_shadow_and_volume_causes(settings, scene, causes);
  add_filter_causes(settings, causes);
  return causes;
}

BroadRemedies list_broad_remedies(const Configuration& configuration, const Scene& scene,
                                  double wanted_capacity_per_cell) {
  const auto settings = configuration.get<Settings>();
  Remedy darkness = remedy_for_cap(settings);
  darkness.title = "Relax every limit that loses light";
  if (settings.min_sample_weight > 0)
    darkness.assignments.push_back(assign("MinSampleWeight", settings.min_sample_weight / 100));
  // A lower minimum lets each light reach more cells.
  const double capacity =
      min(static_cast<double>(scene.lights.size()), max(1024.0, std::ceil(4 * wanted_capacity_per_cell)));
  if (capacity > configuration.get<DeferredSettings>().grid_capacity_per_cell)
    darkness.assignments.push_back(assignment("r.Forward.MaxCulledLightsPerCell", capacity));
  return {remedy_for_noise(configuration, scene), darkness};
}

}  // namespace lightproof::internal::megalights
