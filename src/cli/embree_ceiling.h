// The rate that the reference could reach if shading cost nothing.
#pragma once

#include "device/accelerator.h"

namespace lightproof {

// rtcOccluded16 alone, on one core, for shadow rays from 4x4 pixels to the centre of each light that can reach them.
// The rays are made beforehand, for a spread of the image's packets. The scene must be on the CPU.
double bare_packet_rays_per_second(const DeviceScene& scene, const Accelerator& opaque_pass);

}  // namespace lightproof
