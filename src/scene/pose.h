// A scene at one moment, in render space.
//
// Render space is world space moved so that the camera starts at the origin. Placement is worked out in doubles, so
// the floats that kernels use are as fine near the camera as they can be, however far away the world's origin is.
#pragma once

#include "scene/camera.h"
#include "scene/scene.h"

namespace lightproof::internal {

struct Pose {
  Camera camera;
  std::vector<Transform> render_from_instance;
  std::vector<Light> lights;      // in the scene's order; one that is off has no intensity
  std::vector<bool> switched_on;  // for each light; one that is merely dimmed to nothing is on
};

Pose pose_at(const Scene& scene, double time_s);

std::vector<Transform> world_from_nodes(const Scene& scene, double time_s);

// Whether each instance ever moves.
std::vector<bool> moving_instances(const Scene& scene);

// In object space.
std::vector<Box<double>> mesh_bounds(const Scene& scene);

// In render space, from mesh_bounds().
std::vector<Box<double>> instance_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& pose);
// Where each instance that moved between two poses was, and where it is.
std::vector<Box<float>> swept_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& before,
                                     const Pose& after);

// The box around all geometry at time 0, in world space.
Box<double> world_bounds(const Scene& scene);

// Gives the scene a camera that sees all of it.
void add_framing_camera(Scene& scene);

}  // namespace lightproof::internal
