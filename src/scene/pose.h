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

// Returns each instance's bounds in render space. `meshes` comes from mesh_bounds().
std::vector<Box<double>> instance_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& pose);
// Returns the old and the new bounds of each instance that moved between two poses.
std::vector<Box<float>> swept_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& before,
                                     const Pose& after);

// Returns the world-space bounds of all geometry at time 0.
Box<double> world_bounds(const Scene& scene);

// Adds a camera that sees the whole scene.
void add_framing_camera(Scene& scene);

}  // namespace lightproof::internal
