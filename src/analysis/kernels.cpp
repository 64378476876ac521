#include "analysis/flip_kernels.h"
#include "analysis/pixel_truth.h"
#include "analysis/sun_exposure.h"
#include "analysis/sunk_lights.h"
#include "device/kernel.h"

namespace lightproof::internal {

LP_KERNEL(flip::ToOpponent);
LP_KERNEL(flip::FilterRows);
LP_KERNEL(flip::Judge);
LP_KERNEL(FindSunExposure);
LP_KERNEL(FindSunkLights);
LP_KERNEL(MeasurePixelTruth);

}  // namespace lightproof::internal
