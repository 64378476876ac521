#include "device/kernel.h"
#include "realtime/stages/clustered/shade.h"

namespace lightproof::internal {

LP_KERNEL(clustered::ShadeWithRays);
LP_KERNEL(clustered::MarkPages);
LP_KERNEL(clustered::ShadeWithMaps);

}  // namespace lightproof::internal
