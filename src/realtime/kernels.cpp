#include "device/kernel.h"
#include "realtime/deferred/shadow_rays.h"
#include "realtime/deferred/spatial.h"
#include "realtime/light_grid_kernels.h"
#include "realtime/shadow_maps/draw.h"

namespace lightproof {

LP_KERNEL(FillGBuffer);
LP_KERNEL(VeilEmission);
LP_KERNEL(CopyChannel);
LP_KERNEL(WriteLuminance);
LP_KERNEL(MeasureTileDepths);
LP_KERNEL(BoundLights);
LP_KERNEL(CullToRows);
LP_KERNEL(CullToColumns);
LP_KERNEL(CountCellLights);
LP_KERNEL(FillCells);
LP_KERNEL(KeepCulledDepth);
LP_KERNEL(AccumulateFrames);
LP_KERNEL(FilterAndCompose<LobeBlur>);
LP_KERNEL(FilterAndCompose<MutualBlur>);
LP_KERNEL(ComposeLuminance);
LP_KERNEL(MapPages);
LP_KERNEL(DrawPages);

}  // namespace lightproof
