// This file counts the work that a method does in a frame.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lightproof::internal {

struct ShadowPageCounts {
  double marked = 0, drawn = 0, dropped = 0, cached = 0;
};

struct MethodCosts {
  double all_rays() const { return rays + unsampled_light_rays + volume_rays.value_or(0); }

  // These two functions return the counts under the names that reports use.
  std::map<std::string, double> per_pixel() const;
  std::map<std::string, double> per_frame() const;

  // These counts are for each pixel of the image.
  double lights_weighted = 0;
  double rays = 0;  // These rays go to sampled lights, or follow bounces.
  double screen_traces = 0, distant_screen_traces = 0, world_rays = 0;
  double unsampled_light_rays = 0;
  std::optional<double> shadow_map_look_ups, volume_rays;

  // These counts are for the whole frame.
  std::optional<ShadowPageCounts> shadow_pages;
  std::optional<int> radiance_probes;

  std::vector<std::string> warnings;  // Each warning names a limit that the work ran into.
};

}  // namespace lightproof::internal
