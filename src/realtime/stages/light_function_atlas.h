// A game keeps every light function in one atlas, in slots of a fixed size, and so loses their finer detail.
#pragma once

#include "device/device_scene.h"

namespace lightproof::internal {

class LightFunctionAtlas {
 public:
  // A `slot_size` of 0 leaves the functions as they are.
  LightFunctionAtlas(const DeviceScene& scene, int slot_size);

  // Returns the scene's table of textures, with each light function's entry pointing into the atlas.
  const TextureView* textures() const { return table_.data(); }

 private:
  Buffer<Float4> texels_;
  Buffer<TextureView> table_;
};

}  // namespace lightproof::internal
