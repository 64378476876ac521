// This file finds the lights that reach nothing, which is more often a fault of the scene than its maker's wish.
#pragma once

#include "device/accelerator.h"

namespace lightproof::internal {

// Returns a warning that names the lights with no surface in range on their channels, and one that names the suns that
// are blocked all over the camera's view.
std::vector<std::string> explain_idle_lights(const DeviceScene& on_device, const Accelerator& opaque_pass);

}  // namespace lightproof::internal
