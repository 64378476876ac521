// These are the settings of the radiance probes.
#pragma once

#include "realtime/settings.h"

namespace lightproof::internal::probes {

struct Settings {
  int is_diffuse_only, uses_grid;
  float spacing_cm, extent_cm, wall_offset;
  int light_one_another, traces_voxels;
  float voxel_cm;
  int has_history, warm_up_updates, frames_per_update, longest_history;
  int responds_fast, fast_samples;
  float fast_most_weight, fast_least_weight, fast_radius_cm;
};

SettingTable own_settings();

}  // namespace lightproof::internal::probes
