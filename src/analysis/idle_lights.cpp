#include "analysis/idle_lights.h"

#include <algorithm>

#include "analysis/sun_exposure.h"
#include "core/name_list.h"

namespace lightproof::internal {
namespace {

bool is_blocked_everywhere(const DeviceScene& scene, const Accelerator& opaque_pass, const Light& sun) {
  using enum FindSunExposure::Exposure;
  const Buffer exposures = scene.device().allocate<FindSunExposure::Exposure>(square<size_t>(FindSunExposure::kSide));
  const Int2 size = scene.viewport().frame_size();
  scene.device().launch(static_cast<int>(exposures.size()),
                        FindSunExposure{opaque_pass.tracer(),
                                        {static_cast<float>(size.x), static_cast<float>(size.y)},
                                        -sun.direction,
                                        exposures.data()});
  return std::ranges::max(exposures.read()) == kBlocked;
}

}  // namespace

std::vector<std::string> explain_idle_lights(const DeviceScene& on_device, const Accelerator& opaque_pass) {
  // These limits keep the search quick beside any render of such a scene.
  constexpr int kMostSuns = 16;
  constexpr double kMostPairs = 2e7;
  const Scene& scene = on_device.scene();
  const Pose& pose = on_device.pose();
  const bool tries_pairs =
      !scene.instances.empty() && static_cast<double>(scene.instances.size() * scene.lights.size()) <= kMostPairs;
  const std::vector<Box<double>> boxes =
      tries_pairs ? instance_bounds(scene, mesh_bounds(scene), pose) : std::vector<Box<double>>();
  std::vector<std::string> alone;
  std::vector<std::string> blocked;
  int suns = 0;
  for (size_t i = 0; i < pose.lights.size(); ++i) {
    const Light& light = pose.lights[i];
    if (max_component(light.intensity) == 0) continue;
    bool has_surface = !tries_pairs;
    for (size_t k = 0; k < boxes.size() && !has_surface; ++k) {
      const Box<float> box{Float3(boxes[k].low), Float3(boxes[k].high)};
      has_surface = (scene.instances[k].channels & light.channels) != 0 &&
                    distance_squared(box, light.position) * light.inverse_range_squared < 1;
    }
    if (!has_surface) {
      alone.push_back(scene.lights[i].name);
    } else if (light.shape == LightShape::kDirectional && light.casts_shadows && ++suns <= kMostSuns &&
               is_blocked_everywhere(on_device, opaque_pass, light)) {
      blocked.push_back(scene.lights[i].name);
    }
  }
  std::vector<std::string> warnings;
  if (!alone.empty()) warnings.push_back("no surface is in range and on a channel of " + first_names(alone, "\""));
  if (!blocked.empty()) {
    warnings.push_back(
        "the light of " + first_names(blocked, "\"") +
        " reaches nothing in view. If a sky dome is in the way, give it \"hidden\": true or \"cast_shadows\": false");
  }
  return warnings;
}

}  // namespace lightproof::internal
