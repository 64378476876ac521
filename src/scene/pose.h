// A Pose is a scene at one moment, in render space.
//
// Render space is world space moved so that the camera starts at the origin. Placement is worked out in doubles, so
// the floats that kernels use are as fine near the camera as they can be, however far away the world's origin is.
#pragma once

#include "scene/camera.h"
#include "scene/scene.h"
#include "scene/viewport.h"

namespace lightproof::internal {

struct Pose {
  Camera camera;
  Double3 origin;  // Render space has its origin at this point of the world.
  std::vector<Transform> render_from_instance;
  std::vector<Affine<float>> render_from_rest;  // Each of the scene's joints has an entry.
  std::vector<float> morph_weights;
  std::vector<Light> lights;      // These are in the scene's order. A light that is off has no intensity.
  std::vector<bool> switched_on;  // Each light has an entry. A light that is only dimmed to zero is still on.
};

// Returns the viewport of the scene's first camera, at the scene's own size.
inline Viewport default_viewport(const Scene& scene) { return {.size = scene.size}; }

// The origin is where the viewport's camera starts, unless another is given.
Pose pose_at(const Scene& scene, double time_s, const Viewport& viewport, std::optional<Double3> origin = {});
inline Pose pose_at(const Scene& scene, double time_s) { return pose_at(scene, time_s, default_viewport(scene)); }

std::vector<Transform> world_from_nodes(const Scene& scene, double time_s);

// Returns, for each instance, whether it ever moves.
std::vector<bool> moving_instances(const Scene& scene);
bool camera_moves(const Scene& scene, int camera);

// Returns each mesh's bounds in object space.
std::vector<Box<double>> mesh_bounds(const Scene& scene);

// Returns a box that holds a deforming instance, in render space. It is not the least such box.
Box<double> deformed_bounds(const Scene& scene, const Pose& pose, const Instance& instance);

// These return one instance's bounds in render space, or each one's. `meshes` comes from mesh_bounds().
Box<double> bounds_of_instance(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& pose,
                               size_t index);
std::vector<Box<double>> instance_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& pose);
// Returns the old and the new bounds of each instance that moved between two poses.
std::vector<Box<float>> swept_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& before,
                                     const Pose& after);

// `locate` says where each of the mesh's arrays is to be found. The last two arguments point at a Pose's lists.
template <class Locate>
DeformationView deformation_view(const Scene& scene, const Instance& instance, Locate locate,
                                 const Affine<float>* render_from_rest, const float* morph_weights) {
  const Mesh& mesh = scene.meshes[instance.mesh];
  const Deformation& shape = mesh.deformation;
  return {locate(mesh.positions),
          locate(mesh.normals),
          locate(mesh.tangents),
          locate(shape.influences),
          locate(shape.position_offsets),
          locate(shape.normal_offsets),
          locate(shape.tangent_offsets),
          render_from_rest + instance.first_joint,
          morph_weights + instance.first_weight,
          static_cast<int>(mesh.positions.size()),
          shape.influences_per_vertex,
          shape.target_count};
}

// Returns the world-space bounds of all geometry at time 0.
Box<double> world_bounds(const Scene& scene);

// Adds a camera that sees the whole scene.
void add_framing_camera(Scene& scene);

}  // namespace lightproof::internal
