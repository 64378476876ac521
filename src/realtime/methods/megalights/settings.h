// These are the settings of MegaLights' own stages.
#pragma once

#include "realtime/settings.h"

namespace lightproof::internal::megalights {

struct Settings {
  float attenuation_falloff, brightness_scale;
  float min_sample_weight;
  int fade_weak_lights;
  float fade_width;
  int samples_per_pixel;
  int exact_selection;
  int guide_mode;
  float hidden_weight, hidden_weight_without_history, hidden_quadrant_weight;
  int trust_brightened_lights;
  float brightening_rise;
  int samples_directional;
  float directional_fraction;
  int merge_area_rays;
  float penumbra_confidence;
  float max_weight, max_hidden_weight;
  int downsample_mode;
  float upsampling_plane_tolerance;
  int upsampling_normal_power;
  int shading_passes;
  int marks_sampled_pages;
};

SettingTable own_settings();

}  // namespace lightproof::internal::megalights
