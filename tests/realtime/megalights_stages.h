// This drives MegaLights' stages by hand, for the tests that look into its buffers.
#pragma once

#include "realtime/methods/megalights/megalights.h"
#include "realtime/registry.h"
#include "rigs.h"

namespace lightproof::internal {

inline Configuration settings_from(const std::string& preset, const std::vector<std::string>& assignments = {}) {
  return preset_for(methods().front(), preset).with(assignments);
}

struct MegaLightsStages {
  MegaLightsStages(const Device& device, const Scene& scene, const Configuration& settings)
      : scene(device, scene),
        opaque_pass(opaque_pass_accelerator(this->scene)),
        method({this->scene, opaque_pass, settings, scene.ev100.value_or(0)}) {}

  Simulation run(int frames) { return simulate(scene, opaque_pass, method, {frames}); }

  DeviceScene scene;
  Accelerator opaque_pass;
  megalights::MegaLights method;
};

template <class T>
std::vector<T> download(const Device& device, const T* values, size_t count) {
  std::vector<T> copy(count);
  device.backend().copy_to_host(copy.data(), values, count * sizeof(T));
  return copy;
}

}  // namespace lightproof::internal
