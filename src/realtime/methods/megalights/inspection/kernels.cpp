// Apart from the frame's kernels, so that the two build side by side.
#include "device/kernel.h"
#include "realtime/methods/megalights/debug_views.h"
#include "realtime/methods/megalights/explain_kernels.h"

namespace lightproof::internal {

LP_KERNEL(megalights::WriteDebugViews);
LP_KERNEL(megalights::ExplainSelection);
LP_KERNEL(megalights::ExplainLights);

}  // namespace lightproof::internal
