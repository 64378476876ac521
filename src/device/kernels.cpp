#include "device/film_view.h"
#include "device/kernel.h"

namespace lightproof {

LP_KERNEL(DevelopChannel);
LP_KERNEL(MeasureTile);

}  // namespace lightproof
