// Apart from the frame's kernels, so that the two build side by side.
#include "device/kernel.h"
#include "realtime/methods/megalights/audit_kernel.h"

namespace lightproof::internal {

LP_KERNEL(megalights::ExpectLights);
LP_KERNEL(megalights::AuditLights);

}  // namespace lightproof::internal
