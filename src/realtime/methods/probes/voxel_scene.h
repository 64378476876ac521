// This class owns the voxels, and keeps them up to date.
#pragma once

#include "device/device_scene.h"
#include "realtime/methods/probes/voxels.h"

namespace lightproof::internal::probes {

class VoxelScene {
 public:
  VoxelScene(const DeviceScene& scene, const Lattice& lattice);

  const VoxelsView& view() const { return view_; }
  Box<float> bounds() const;
  // Brings the voxels that a box touches to the scene's present pose.
  void refresh(const Box<float>& box);

 private:
  const DeviceScene* scene_;
  VoxelsView view_;
  int triangle_count_ = 0;
  Buffer<unsigned long long> points_;
  Buffer<uint8_t> filled_;
  Buffer<int> first_triangles_;
};

}  // namespace lightproof::internal::probes
