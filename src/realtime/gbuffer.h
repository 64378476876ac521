// This class owns and fills the G-buffer.
#pragma once

#include "realtime/gbuffer_view.h"
#include "transport/camera_media_storage.h"

namespace lightproof::internal {

class GBuffer {
 public:
  // Emission is direct light, so a method for indirect light wants none.
  explicit GBuffer(const DeviceScene& scene, bool has_emission = true);

  // Fills the buffer for the scene's current pose. With `follows_last`, it also records motion since the last call.
  void fill(const Tracer& opaque_pass, bool follows_last);
  void set_active_tiles(TileList active) { view_.active = active; }
  const GBufferView& view() const { return view_; }

 private:
  template <class T>
  T* allocate(Buffer<T>& buffer);
  void mark_image();

  const DeviceScene* scene_;
  bool has_emission_;
  std::optional<CameraMediaStorage> media_;
  Buffer<float> depth_, previous_depth_, reversed_z_, transmittance_, in_image_;
  Buffer<Float4> position_, normal_, diffuse_, specular_;
  Buffer<FaceTexel> face_;
  Buffer<int> instance_, image_tiles_;
  Buffer<Rgb> emission_, albedo_;
  Buffer<SurfaceLayers<float>> layers_;
  Buffer<MotionTexel> motion_;
  GBufferView view_;
};

}  // namespace lightproof::internal
