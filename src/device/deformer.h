// A Deformer keeps the posed vertices of a scene's skinned and morphed instances in a device's memory.
#pragma once

#include "device/deformation_kernels.h"
#include "device/shared_arrays.h"
#include "scene/pose.h"

namespace lightproof::internal {

class Deformer {
 public:
  // Points the deforming instances among `views` at their posed vertices, which are valid after follow().
  Deformer(Device device, const Scene& scene, SharedArrays& shared, std::vector<InstanceView>& views);

  // Poses every vertex. Its old position becomes the previous one.
  void follow(const Pose& pose);

 private:
  Device device_;
  Buffer<Affine<float>> render_from_rest_;
  Buffer<float> morph_weights_;
  Buffer<DeformationView> instances_;
  Buffer<int> first_vertices_;
  Buffer<Float3> positions_, previous_positions_, normals_;
  Buffer<Float4> tangents_;
};

}  // namespace lightproof::internal
