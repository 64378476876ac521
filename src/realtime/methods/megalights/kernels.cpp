#include "device/kernel.h"
#include "realtime/methods/megalights/classify.h"
#include "realtime/methods/megalights/resolve.h"
#include "realtime/methods/megalights/select.h"
#include "realtime/methods/megalights/shade.h"
#include "realtime/methods/megalights/trace.h"

namespace lightproof::internal {

LP_KERNEL(megalights::ClassifyTiles);
LP_KERNEL(megalights::SelectLights<0>);
LP_KERNEL(megalights::SelectLights<1>);
LP_KERNEL(megalights::SelectLights<2>);
LP_KERNEL(megalights::SelectLights<3>);
LP_KERNEL(megalights::SelectLights<4>);
LP_KERNEL(megalights::SelectLights<5>);
LP_KERNEL(megalights::TraceSamples);
LP_KERNEL(megalights::LookUpSamples);
LP_KERNEL(megalights::ResolveSamples);
LP_KERNEL(megalights::JoinTileHistory);
LP_KERNEL(megalights::ShadePixels<0>);
LP_KERNEL(megalights::ShadePixels<1>);
LP_KERNEL(megalights::ShadePixels<2>);
LP_KERNEL(megalights::ShadePixels<3>);
LP_KERNEL(megalights::ShadePixels<4>);
LP_KERNEL(megalights::ShadePixels<5>);
LP_KERNEL(megalights::ShadePixels<megalights::kEmptyClass>);
LP_KERNEL(megalights::ShadePixelsExactly);

}  // namespace lightproof::internal
