#pragma once

#include "scene/scene.h"

namespace lightproof::internal {

// Resizes a texture of floats. Each new texel is the mean of the area that it covers, which preserves the overall mean.
Texture resampled(const Texture& source, Int2 size);

}  // namespace lightproof::internal
