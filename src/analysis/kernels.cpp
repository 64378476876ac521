#include "analysis/flip_kernels.h"
#include "device/kernel.h"

namespace lightproof {

LP_KERNEL(flip::ToOpponent);
LP_KERNEL(flip::FilterRows);
LP_KERNEL(flip::Judge);

}  // namespace lightproof
