#include "device/kernel.h"
#include "realtime/methods/probes/radiance.h"

namespace lightproof::internal {

LP_KERNEL(probes::ClearVoxels);
LP_KERNEL(probes::Voxelise);
LP_KERNEL(probes::FlagVoxels);
LP_KERNEL(probes::TraceProbes);
LP_KERNEL(probes::SumProbeSides);
LP_KERNEL(probes::LightFromProbes);
LP_KERNEL(probes::GatherAtPixels);

}  // namespace lightproof::internal
