// Apart from the frame's kernels, so that the two build side by side.
#include "device/kernel.h"
#include "realtime/megalights/debug_views.h"
#include "realtime/megalights/probe_kernels.h"

namespace lightproof {

LP_KERNEL(megalights::WriteDebugViews);
LP_KERNEL(megalights::ProbeSelection);
LP_KERNEL(megalights::ProbeLights);

}  // namespace lightproof
