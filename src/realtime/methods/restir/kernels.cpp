#include "device/kernel.h"
#include "realtime/methods/restir/direct.h"
#include "realtime/methods/restir/indirect.h"

namespace lightproof::internal {

LP_KERNEL(restir::ChooseLights);
LP_KERNEL(restir::TestFirstSamples);
LP_KERNEL(restir::ReuseOverTime<restir::DirectDomain>);
LP_KERNEL(restir::ReuseNeighbours<restir::DirectDomain>);
LP_KERNEL(restir::TraceBounces);
LP_KERNEL(restir::ReuseOverTime<restir::IndirectDomain>);
LP_KERNEL(restir::ReuseNeighbours<restir::IndirectDomain>);

}  // namespace lightproof::internal
