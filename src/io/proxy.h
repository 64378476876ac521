// This file makes proxies, the coarse meshes that a game's shadow rays see in place of the real ones.
#pragma once

#include "io/model.h"

namespace lightproof::internal {

// Returns the model with each mesh simplified to about this share of its triangles. The new meshes join the scene.
Model simplify_model(const Model& model, double triangle_share, Scene& scene);

}  // namespace lightproof::internal
