// These kernels are kept apart from the frame's, so that the two sets compile in parallel.
#include "device/kernel.h"
#include "realtime/methods/megalights/audit_kernel.h"

namespace lightproof::internal {

LP_KERNEL(megalights::ExpectLights);
LP_KERNEL(megalights::AuditLights);

}  // namespace lightproof::internal
