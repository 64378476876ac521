#include "realtime/stages/light_function_atlas.h"

#include "scene/resample.h"

namespace lightproof::internal {

LightFunctionAtlas::LightFunctionAtlas(const DeviceScene& scene, int slot_size) {
  std::vector<TextureView> table = scene.textures();
  std::vector<Float4> texels;
  std::map<int, size_t> slot_starts;
  for (const Light& light : scene.pose().lights) {
    const int index = light.function_texture;
    if (slot_size == 0 || index == kNone || !slot_starts.emplace(index, texels.size()).second) continue;
    Int2& size = table[index].size;
    size = {min(size.x, slot_size), min(size.y, slot_size)};
    const Texture slot = resampled(scene.scene().textures[index], size);
    texels.insert(texels.end(), slot.floats.begin(), slot.floats.end());
  }
  texels_ = scene.device().upload(texels);
  for (const auto& [index, start] : slot_starts) table[index].floats = texels_.data() + start;
  table_ = scene.device().upload(table);
}

}  // namespace lightproof::internal
