#include "realtime/gbuffer.h"

#include <algorithm>
#include <utility>

namespace lightproof::internal {

template <class T>
T* GBuffer::allocate(Buffer<T>& buffer) {
  if (buffer.size() == 0) buffer = scene_->device().allocate<T>(view_.tiling.padded_count());
  return buffer.data();
}

GBuffer::GBuffer(const DeviceScene& scene, bool has_emission)
    : scene_(&scene), has_emission_(has_emission), view_{.tiling = Tiling(scene.viewport().frame_size())} {
  if (has_emission && scene.scene().has_camera_media()) media_.emplace(scene);
  view_.reversed_z = allocate(reversed_z_);
  if (media_) view_.transmittance = allocate(transmittance_);
  view_.position = allocate(position_);
  view_.normal = allocate(normal_);
  view_.face = allocate(face_);
  view_.instance = allocate(instance_);
  view_.diffuse = allocate(diffuse_);
  view_.specular = allocate(specular_);
  view_.emission = allocate(emission_);
  view_.albedo = allocate(albedo_);
  if (std::ranges::any_of(scene.scene().materials, &Material::is_layered)) view_.layers = allocate(layers_);
  view_.active = view_.image_tiles = {nullptr, view_.tiling.tile_count()};
  if (!scene.viewport().is_whole()) mark_image();
}

void GBuffer::mark_image() {
  const Viewport& viewport = scene_->viewport();
  const Int2 size = viewport.image_size();
  std::vector<float> counts(view_.tiling.padded_count());
  std::set<int> tiles;
  for (int i = 0; i < size.x * size.y; ++i) {
    const int index = view_.tiling.index(viewport.frame_pixel({i % size.x, i / size.x}));
    ++counts[index];
    tiles.insert(index / kTilePixels);
  }
  in_image_ = scene_->device().upload(counts);
  image_tiles_ = scene_->device().upload(std::vector(tiles.begin(), tiles.end()));
  view_.in_image = in_image_.data();
  view_.image_tiles = {image_tiles_.data(), static_cast<int>(tiles.size())};
}

void GBuffer::fill(const Tracer& opaque_pass, bool follows_last) {
  if (follows_last) std::swap(depth_, previous_depth_);
  view_.depth = allocate(depth_);
  view_.previous_depth = follows_last ? previous_depth_.data() : nullptr;
  view_.motion = follows_last ? allocate(motion_) : nullptr;
  const Camera previous_camera = std::exchange(view_.camera, scene_->view().camera);
  scene_->device().launch(view_.tiling.padded_count(), FillGBuffer{view_, opaque_pass, previous_camera});
  if (media_) scene_->device().launch(view_.tiling.padded_count(), CompositeEmission{view_, media_->media()});
  if (!has_emission_) emission_.clear();
}

}  // namespace lightproof::internal
