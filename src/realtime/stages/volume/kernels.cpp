#include "device/kernel.h"
#include "realtime/stages/volume/compose.h"

namespace lightproof::internal {

LP_KERNEL(MeasureColumns);
LP_KERNEL(SampleVolume);
LP_KERNEL(ShadeVolume);
LP_KERNEL(IntegrateFog);
LP_KERNEL(CompositeMedia<false>);
LP_KERNEL(CompositeMedia<true>);

}  // namespace lightproof::internal
