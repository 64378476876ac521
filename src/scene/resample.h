#pragma once

#include "scene/scene.h"

namespace lightproof::internal {

// Of a texture of floats. Each new texel is the mean of the area that it covers, so the whole keeps its mean.
Texture resampled(const Texture& source, Int2 size);

}  // namespace lightproof::internal
