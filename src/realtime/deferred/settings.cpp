#include "realtime/deferred/settings.h"

namespace lightproof {

SettingTable light_model_settings() {
  using S = DeferredSettings;
  // clang-format off
  static const std::vector<SettingInfo> table{
      {"lightproof.ExactLightModel", &S::exact_light_model, 0, 0, 1, 0, 1, "light_model",
       "Shade area lights at the traced point, as the reference does, rather than by a closed form"},
      {"lightproof.LightFunctionAtlasSlot", &S::atlas_slot_size, 128, 128, 0, 0, 16384, "light_model",
       "The most texels across that a light function keeps in the atlas; 0 keeps them all"},
  };
  // clang-format on
  return table;
}

SettingTable grid_settings() {
  using S = DeferredSettings;
  // clang-format off
  static const std::vector<SettingInfo> table{
      {"r.Forward.LightGridPixelSize", &S::grid_column_pixels, 64, 64, kHarmless, 8, 512, "",
       "Width of a grid cell, in pixels", {8, 16, 32, 64, 128, 256, 512}},
      {"r.Forward.LightGridSizeZ", &S::grid_slices, 32, 32, kHarmless, 1, 256, "",
       "Depth slices in the grid"},
      {"r.Forward.MaxCulledLightsPerCell", &S::grid_pool_per_cell, 32, 32, 1e9, 1, 2e9, "grid_overflow",
       "Entries in the grid's shared pool, for each cell"},
  };
  // clang-format on
  return table;
}

SettingTable shadow_ray_settings() {
  using S = DeferredSettings;
  // clang-format off
  static const std::vector<SettingInfo> table{
      {"r.MegaLights.ScreenTraces", &S::screen_traces, 1, 1, 0, 0, 1, "shadow_method",
       "Start each shadow ray against the depth buffer"},
      {"r.MegaLights.ScreenTraces.MaxIterations", &S::screen_steps, 50, 50, kHarmless, 1, 10000, "",
       "The most steps in a screen trace"},
      {"r.MegaLights.ScreenTraces.MaxDistance", &S::screen_distance_cm, 100, 100, kHarmless, 0, 1e8, "",
       "How far a screen trace goes, in cm"},
      {"lightproof.DistantScreenTraces", &S::distant_screen_traces, 1, 1, kHarmless, 0, 1, "",
       "After a world ray, look on the screen for objects that were culled"},
      {"lightproof.UseProxies", &S::use_proxies, 1, 1, 0, 0, 1, "shadow_method",
       "Heed each object's proxy and ray_tracing keys"},
      {"lightproof.CullDistance", &S::cull_distance_cm, 30000, 30000, kNoLimit, 0, kNoLimit, "shadow_method",
       "World rays miss objects farther than this from the camera, in cm"},
      {"lightproof.CullAngle", &S::cull_angle_degrees, 1, 1, 0, 0, 180, "shadow_method",
       "World rays miss objects that look smaller than this, in degrees"},
      {"r.MegaLights.HardwareRayTracing.FarField", &S::far_field, 0, 0, kHarmless, 0, 1, "",
       "Trace objects beyond the cull distance after all, as their proxies"},
      {"r.MegaLights.HardwareRayTracing.NormalBias", &S::normal_bias_cm, 0.1, 0.1, 0, 0, 1e6, "shadow_method",
       "How far off the surface a shadow ray starts, in cm"},
      {"r.MegaLights.HardwareRayTracing.EndBias", &S::end_bias_cm, 1, 1, 0, 0, 1e6, "shadow_method",
       "How far short of the light it ends, in cm"},
      {"r.MegaLights.HardwareRayTracing.EvaluateMaterialMode", &S::evaluate_materials, 0, 0, 1, 0, 1, "shadow_method",
       "Let shadow rays through the holes in alpha masks"},
  };
  // clang-format on
  return table;
}

SettingTable shadow_map_settings() {
  using S = DeferredSettings;
  // clang-format off
  static const std::vector<SettingInfo> table{
      {"r.MegaLights.DefaultShadowMethod", &S::maps_by_default, 0, 0, kHarmless, 0, 1, "",
       "For lights without a shadow_method: 0 rays, 1 virtual shadow maps"},
      {"lightproof.ShadowMaps", &S::allows_maps, 1, 1, 0, 0, 1, "shadow_maps",
       "0 gives every light rays, whatever its shadow_method"},
      {"lightproof.ShadowMaps.LodBias", &S::map_lod_bias, 0, 0, kHarmless, -4, 8, "",
       "A texel is about a pixel wide, times 2 to this power"},
      {"lightproof.ShadowMaps.SamplesPerRay", &S::map_steps, 8, 8, kHarmless, 1, 64, "",
       "Look-ups along the way to a point on an area light"},
      {"lightproof.ShadowMaps.MaxPages", &S::most_map_pages, 16384, 16384, 500000, 1, 500000, "shadow_map_pool",
       "Pages of 64x64 texels in the pool"},
      {"lightproof.ShadowMaps.Cache", &S::caches_maps, 1, 1, kHarmless, 0, 1, "",
       "Keep a page until its light, or an object in that light's range, moves"},
  };
  // clang-format on
  return table;
}

SettingTable denoiser_settings() {
  using S = DeferredSettings;
  // clang-format off
  static const std::vector<SettingInfo> table{
      {"r.MegaLights.Temporal", &S::temporal, 1, 1, 0, 0, 1, "temporal_filter",
       "The temporal filter"},
      {"r.MegaLights.Temporal.MaxFramesAccumulated", &S::max_frames, 12, 12, kHarmless, 1, 1e6, "",
       "The longest history"},
      {"r.MegaLights.Temporal.MinFramesAccumulatedForHistoryMiss", &S::history_miss_frames, 4, 4, kHarmless, 1, 1e6, "",
       "History is cut to this when it falls far outside its neighbourhood"},
      {"r.MegaLights.Temporal.MinFramesAccumulatedForHighConfidence", &S::confident_frames, 2, 2, kHarmless, 1, 1e6, "",
       "History is cut to this where shading confidence is high"},
      {"r.MegaLights.Temporal.NeighborhoodClampScale", &S::clamp_scale, 1, 1, kHarmless, 0, 1e6, "",
       "Standard deviations of the neighbourhood that history is clipped to"},
      {"r.MegaLights.Spatial", &S::spatial, 1, 1, 0, 0, 1, "spatial_filter",
       "The spatial filter"},
      {"r.MegaLights.Spatial.KernelRadius", &S::spatial_radius_pixels, 8, 8, kHarmless, 0, 256, "",
       "Its reach, in pixels"},
      {"r.MegaLights.Spatial.NumSamples", &S::spatial_taps, 4, 4, kHarmless, 0, 256, "",
       "Its taps"},
      {"lightproof.Filter.KeepsRareSamples", &S::keeps_rare_samples, 0, 0, kHarmless, 0, 1, "",
       "Let both filters spread a rare bright sample, where MegaLights' clip it. It is 1 for both kinds of ReSTIR"},
  };
  // clang-format on
  return table;
}

}  // namespace lightproof
