#include "device/kernel.h"
#include "reference/light_sum.h"
#include "reference/media_sum.h"
#include "transport/path.h"

namespace lightproof::internal {

LP_KERNEL(SumLights<Sum::kFiltered>);
LP_KERNEL(SumLights<Sum::kDirect>);
LP_KERNEL(SumLights<Sum::kPlainPoints>);
LP_KERNEL(TracePaths);
LP_KERNEL(MeasureTransmittance);
LP_KERNEL(SumMediaLight);

}  // namespace lightproof::internal
