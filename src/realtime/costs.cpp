#include "realtime/costs.h"

namespace lightproof::internal {

std::map<std::string, double> MethodCosts::per_pixel() const {
  std::map<std::string, double> counts{
      {"lights_weighted", lights_weighted}, {"rays", rays},
      {"screen_traces", screen_traces},     {"distant_screen_traces", distant_screen_traces},
      {"world_rays", world_rays},           {"unsampled_light_rays", unsampled_light_rays}};
  if (shadow_map_look_ups) counts["shadow_map_look_ups"] = *shadow_map_look_ups;
  if (volume_rays) counts["volume_rays"] = *volume_rays;
  return counts;
}

std::map<std::string, double> MethodCosts::per_frame() const {
  std::map<std::string, double> counts;
  if (shadow_pages) {
    counts = {{"shadow_pages_marked", shadow_pages->marked},
              {"shadow_pages_drawn", shadow_pages->drawn},
              {"shadow_pages_dropped", shadow_pages->dropped},
              {"shadow_pages_cached", shadow_pages->cached}};
  }
  if (radiance_probes) counts["probes"] = *radiance_probes;
  return counts;
}

}  // namespace lightproof::internal
