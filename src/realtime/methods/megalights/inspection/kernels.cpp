// These kernels are kept apart from the frame's, so that the two sets compile in parallel.
#include "device/kernel.h"
#include "realtime/methods/megalights/debug_views.h"
#include "realtime/methods/megalights/explain_kernels.h"

namespace lightproof::internal {

LP_KERNEL(megalights::WriteDebugViews);
LP_KERNEL(megalights::ExplainSelection);
LP_KERNEL(megalights::ExplainLights);

}  // namespace lightproof::internal
