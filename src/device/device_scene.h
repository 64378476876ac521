// A DeviceScene holds a scene in a device's memory, posed at one moment.
#pragma once

#include <functional>

#include "device/shared_arrays.h"
#include "scene/pose.h"
#include "scene/scene_view.h"

namespace lightproof::internal {

class Deformer;

// `scene` must outlive this object, because the CPU reads its meshes and textures in place.
class DeviceScene {
 public:
  DeviceScene(Device device, const Scene& scene, double time_s, Viewport viewport);
  DeviceScene(Device device, const Scene& scene, double time_s = 0)
      : DeviceScene(std::move(device), scene, time_s, default_viewport(scene)) {}

  // Moves to another moment. The old pose becomes the previous one, for motion vectors.
  void set_time(double time_s);

  // Looks at other pixels, or through another camera. Render space keeps its origin, so a distant camera gets less
  // precision. Methods that were made before then must not be used again.
  void set_viewport(Viewport viewport);

  // Passes the lights of this and every later pose through `edit`, if it is set, so that a caller can try out a change.
  void edit_lights(std::function<void(std::vector<Light>&)> edit);

  const Device& device() const { return device_; }
  const Scene& scene() const { return *scene_; }
  const Viewport& viewport() const { return viewport_; }
  double time_s() const { return time_s_; }
  const Pose& pose() const { return pose_; }
  const SceneView& view() const { return view_; }
  // Returns the instances with pointers into the host's memory, for building acceleration structures. A deforming
  // instance has its rest shape here.
  const std::vector<InstanceView>& host_instances() const { return host_instances_; }
  // Copies a deforming instance's posed positions to the host.
  void read_deformed(int instance, Float3* positions) const;
  // Returns a host array of texture views, which point into the device's memory.
  const std::vector<TextureView>& textures() const { return textures_; }
  Light* lights_on_device() const { return lights_.data(); }
  bool has_moving_instances() const { return has_moving_instances_; }

 private:
  void choose_and_bake_instances();
  void upload_arrays();
  void upload_pose(const std::vector<Transform>& previous);

  Device device_;
  const Scene* scene_;
  Viewport viewport_;
  double time_s_;
  Pose pose_;
  std::function<void(std::vector<Light>&)> light_edit_;
  bool has_moving_instances_ = false;
  std::vector<std::vector<Float3>> baked_positions_;
  std::vector<InstanceView> host_instances_, device_instances_;
  std::vector<TextureView> textures_;
  SharedArrays share_;
  std::shared_ptr<Deformer> deformer_;
  Buffer<InstanceView> instances_;
  Buffer<Light> lights_;
  SceneView view_;
};

}  // namespace lightproof::internal
