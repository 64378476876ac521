#include "realtime/stages/direct/causes.h"

#include "realtime/stages/settings.h"
#include "realtime/stages/volume/volume.h"

namespace lightproof::internal {
namespace {

Remedy remedy_for_shadows(const DeferredSettings& shared, const Scene& scene) {
  const auto is_masked = [&](const Instance& i) { return scene.materials[i.material].alpha_mode == AlphaMode::kMask; };
  if (shared.evaluate_materials == 0 && std::ranges::any_of(scene.instances, is_masked))
    return {"Let shadow rays through alpha masks", {"r.MegaLights.HardwareRayTracing.EvaluateMaterialMode=1"}};
  if (shared.screen_traces == 0) return {"Turn screen traces on", {"r.MegaLights.ScreenTraces=1"}};
  return {"Shorten the screen traces",
          {assignment("r.MegaLights.ScreenTraces.MaxDistance", shared.screen_distance_cm / 5)}};
}

}  // namespace

std::vector<Cause> light_causes(const Configuration& settings, const Scene& scene, double wanted_capacity_per_cell) {
  const auto shared = settings.get<DeferredSettings>();
  const bool has_area_lights = any_light(scene, [](const Light& light) { return !light.is_delta(); });
  const bool has_functions = any_light(scene, [](const Light& light) { return light.function_texture != kNone; });
  return {
      cause_under(
          settings, "light_model", "the light model",
          "Area lights are shaded by closed forms times their mean visibility, and light functions through an atlas.",
          (shared.exact_light_model == 0 && has_area_lights) || (shared.atlas_slot_size != 0 && has_functions)),
      cause_under(settings, "grid_overflow", "grid overflow",
                  "The light grid ran out of capacity, and dropped lights from the ends of its lists.",
                  wanted_capacity_per_cell > shared.grid_capacity_per_cell,
                  {"Raise the light grid's capacity",
                   {assignment("r.Forward.MaxCulledLightsPerCell", std::ceil(wanted_capacity_per_cell))}})};
}

void add_shadow_and_volume_causes(const Configuration& settings, const Scene& scene, std::vector<Cause>& causes) {
  const auto shared = settings.get<DeferredSettings>();
  // Maps come first, or the rays' faults would be charged to lights that trace none.
  if (any_light(scene, [&](const Light& light) { return shared.gives_a_map_to(light); })) {
    causes.push_back(cause_under(settings, "shadow_maps", "shadow maps",
                                 "A map holds one depth for each texel, as seen from the light's centre. Contact "
                                 "shadows part from their casters, and soft ones miss what is hidden from there.",
                                 true,
                                 {"Double the shadow maps' resolution",
                                  {assignment("lightproof.ShadowMaps.LodBias", max(shared.map_lod_bias - 1, -4.0f))}}));
    causes.push_back(
        cause_under(settings, "shadow_map_pool", "the shadow maps' pool",
                    "Where no page was left for a light, it casts no shadow.", true,
                    {"Enlarge the shadow maps' pool",
                     {assignment("lightproof.ShadowMaps.MaxPages", min(4 * shared.most_map_pages, 500000))}}));
  }
  causes.push_back(
      cause_under(settings, "shadow_method", "the shadow method",
                  "Shadow rays meet the depth buffer and proxies, skip small objects, and start and end short.", true,
                  remedy_for_shadows(shared, scene)));
  add_volume_causes(settings, scene, causes);
}

void add_filter_causes(const Configuration& settings, std::vector<Cause>& causes) {
  const float clamp_scale = settings.get<DeferredSettings>().clamp_scale;
  for (const Cause& cause :
       {cause_under(settings, "temporal_filter", "the temporal filter",
                    "History lags behind change, and clipping it to its neighbourhood takes off rare bright samples.",
                    true,
                    {"Clip history less tightly",
                     {assignment("r.MegaLights.Temporal.NeighborhoodClampScale", clamp(3 * clamp_scale, 1, 1e6f))}}),
        cause_under(settings, "spatial_filter", "the spatial filter",
                    "Noisy pixels are blurred with their neighbours, which spreads highlights and softens shadows.",
                    true, {"Turn the spatial filter off", {"r.MegaLights.Spatial=0"}})})
    causes.emplace_back(cause).is_filter = true;
}

Cause see_through_cause(const Scene& scene) {
  return {
      "see_through_surfaces", "see-through surfaces",
      "The G-buffer leaves out glass and blended surfaces that are less than half opaque, and takes the rest as solid.",
      scene.has_translucency || std::ranges::any_of(scene.instances, [&](const Instance& i) {
        return is_cut(scene.materials[i.material], Cutout::kOpaquePassWithoutMasks);
      })};
}

}  // namespace lightproof::internal
