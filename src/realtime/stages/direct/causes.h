// This file names the shared stages' approximations for the ledger, and says what to try against each.
#pragma once

#include <algorithm>

#include "realtime/method.h"

namespace lightproof::internal {

template <class Test>
bool any_light(const Scene& scene, Test test) {
  return std::ranges::any_of(scene.lights, test, &SceneLight::light);
}

// `wanted_capacity_per_cell` is what the light grid needs to drop no light.
std::vector<Cause> light_causes(const Configuration& settings, const Scene& scene, double wanted_capacity_per_cell);

// Adds the cause for shadow rays, and those for shadow maps, fog and translucency if the scene has them.
void add_shadow_and_volume_causes(const Configuration& settings, const Scene& scene, std::vector<Cause>& causes);

void add_filter_causes(const Configuration& settings, std::vector<Cause>& causes);

// Returns the cause for a method that is compared with the path tracer, which sees glass as it is.
Cause see_through_cause(const Scene& scene);

}  // namespace lightproof::internal
