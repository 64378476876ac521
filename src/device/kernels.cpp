#include "device/film_view.h"
#include "device/kernel.h"
#include "device/light_mounting.h"

namespace lightproof {

LP_KERNEL(DevelopChannel);
LP_KERNEL(MeasureTile);
LP_KERNEL(FindMountings);

}  // namespace lightproof
