#include "device/kernel.h"
#include "device/light_mounting.h"

namespace lightproof::internal {

LP_KERNEL(FindMountings);

}  // namespace lightproof::internal
