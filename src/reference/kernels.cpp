#include "device/kernel.h"
#include "reference/render_batch.h"

namespace lightproof {

LP_KERNEL(RenderBatch<false>);
LP_KERNEL(RenderBatch<true>);

}  // namespace lightproof
