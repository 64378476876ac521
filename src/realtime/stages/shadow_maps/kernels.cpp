#include "device/kernel.h"
#include "realtime/stages/shadow_maps/draw.h"

namespace lightproof::internal {

LP_KERNEL(MapPages);
LP_KERNEL(DrawPages);

}  // namespace lightproof::internal
