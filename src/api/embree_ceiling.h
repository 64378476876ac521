// This benchmark measures what the reference's shadow rays would cost if Embree traced them all and shading were free.
#pragma once

#include "device/accelerator.h"

namespace lightproof::internal {

struct BareRays {
  double count = 0, seconds = 0;
};

// Times rtcOccluded16 alone, on one core, for shadow rays from 4x4 pixels to the centre of each light that can reach
// them. The rays are made beforehand for a spread of the image's packets, and the figures are scaled to the whole
// image. The scene must be on the CPU.
BareRays time_bare_packets(const DeviceScene& scene, const Accelerator& opaque_pass);

}  // namespace lightproof::internal
