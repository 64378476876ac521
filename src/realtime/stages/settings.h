// These are the settings of the stages that methods share.
#pragma once

#include "realtime/settings.h"
#include "scene/light.h"

namespace lightproof::internal {

struct DeferredSettings {
  int exact_light_model, atlas_slot_size;

  int grid_column_pixels, grid_slices, grid_capacity_per_cell;
  float grid_near_cm, grid_far_cm;
  int grid_first_come;

  float normal_bias_cm, end_bias_cm;
  int screen_traces, screen_steps;
  float screen_distance_cm, screen_thickness;
  int distant_screen_traces;
  float distant_thickness;
  int evaluate_materials, use_proxies, far_field;
  float cull_distance_cm, cull_angle_degrees;

  int maps_by_default, allows_maps;
  float map_lod_bias;
  int map_steps, most_map_pages, caches_maps;

  int temporal, max_frames, history_miss_frames, confident_frames;
  float clamp_scale, history_depth_tolerance, history_miss_reach;
  float confidence_start, confidence_ramp;
  int spatial;
  float spatial_radius_pixels, spatial_threshold;
  int spatial_taps;
  int keeps_rare_samples;

  LP_HD bool gives_a_map_to(const Light& light) const {
    const ShadowMethod method = light.shadow_method;
    return allows_maps != 0 && light.casts_shadows &&
           (method == ShadowMethod::kMap || (method == ShadowMethod::kDefault && maps_by_default != 0));
  }
};

SettingTable light_model_settings();
SettingTable grid_settings();
SettingTable shadow_ray_settings();
SettingTable shadow_map_settings();
SettingTable denoiser_settings();

}  // namespace lightproof::internal
