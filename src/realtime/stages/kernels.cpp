#include "device/kernel.h"
#include "realtime/stages/light_grid_kernels.h"
#include "realtime/stages/shadow_rays.h"
#include "realtime/stages/spatial.h"

namespace lightproof::internal {

LP_KERNEL(MeasureTileDepths);
LP_KERNEL(BoundLights);
LP_KERNEL(CullToRows);
LP_KERNEL(CullToColumns);
LP_KERNEL(CountCellLights);
LP_KERNEL(FillCells);
LP_KERNEL(KeepCulledDepth);
LP_KERNEL(AccumulateFrames);
LP_KERNEL(FilterAndCompose<LobeBlur>);
LP_KERNEL(FilterAndCompose<SymmetricBlur>);
LP_KERNEL(ComposeLuminance);

}  // namespace lightproof::internal
