#include "device/kernel.h"
#include "transport/film_view.h"

namespace lightproof::internal {

LP_KERNEL(DevelopChannel);
LP_KERNEL(MeasureTile);

}  // namespace lightproof::internal
