#include "realtime/methods/probes/voxel_scene.h"

#include "core/error.h"

namespace lightproof::internal::probes {

VoxelScene::VoxelScene(const DeviceScene& scene, const Lattice& lattice) : scene_(&scene), view_{.lattice = lattice} {
  std::vector<int> first_triangles;
  for (const Instance& instance : scene.scene().instances) {
    first_triangles.push_back(triangle_count_);
    const auto count = instance.role == Role::kProxy ? 0 : std::ssize(scene.scene().meshes[instance.mesh].triangles);
    if (triangle_count_ + count > VoxelPoint::kMostTriangles)
      throw InputError("the scene has too many triangles to voxelise; set lightproof.Probes.Voxels=0");
    triangle_count_ += static_cast<int>(count);
  }
  first_triangles_ = scene.device().upload(first_triangles);
  view_.first_triangles = first_triangles_.data();
  view_.instance_count = static_cast<int>(first_triangles.size());
  view_.points = scene.device().allocate(points_, static_cast<size_t>(lattice.count()) * kSides);
  view_.filled = scene.device().allocate(filled_, lattice.count());
}

Box<float> VoxelScene::bounds() const {
  const Lattice& lattice = view_.lattice;
  return {lattice.origin, lattice.origin + Float3(lattice.size) * lattice.spacing_m};
}

void VoxelScene::refresh(const Box<float>& box) {
  const Lattice& lattice = view_.lattice;
  const VoxelRegion region{view_, lattice.nearest(floor_of(lattice.place_of(box.low) - Float3(0.01f))),
                           lattice.nearest(floor_of(lattice.place_of(box.high) + Float3(0.01f)))};
  const Device& device = scene_->device();
  device.launch(region.cells().count(), ClearVoxels{region});
  device.launch(triangle_count_ * Voxelise::kThreadsPerTriangle, Voxelise{region, scene_->view()});
  device.launch(region.cells().count(), FlagVoxels{region});
}

}  // namespace lightproof::internal::probes
