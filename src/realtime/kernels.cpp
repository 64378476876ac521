#include "device/kernel.h"
#include "realtime/gbuffer_view.h"

namespace lightproof::internal {

LP_KERNEL(FillGBuffer);
LP_KERNEL(CompositeEmission);
LP_KERNEL(CopyChannel);
LP_KERNEL(WriteLuminance);

}  // namespace lightproof::internal
