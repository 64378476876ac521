#include "device/deformation_kernels.h"
#include "device/kernel.h"
#include "device/light_mounting.h"

namespace lightproof::internal {

LP_KERNEL(FindMountings);
LP_KERNEL(DeformVertices);
LP_KERNEL(RefitTriangles);
LP_KERNEL(RefitNodes);

}  // namespace lightproof::internal
