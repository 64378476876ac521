#include "scene/pose.h"

namespace lightproof::internal {
namespace {

// Returns the right, up and forward axes, without the node's scale, shear and mirroring.
Frame<float> viewing_axes(const Transform& transform) {
  const Double3 forward = -normalize(transform.z);
  const Double3 right = normalize(cross(forward, transform.y));
  return {Float3(right), Float3(cross(right, forward)), Float3(forward)};
}

Camera place_camera(const SceneCamera& source, const Transform& transform, const Viewport& viewport) {
  const Int2 size = viewport.size;
  const bool orthographic = source.orthographic_height_m > 0;
  const double height = orthographic ? source.orthographic_height_m : 2 * std::tan(radians(source.fov_y_degrees) / 2);
  return {.position = Float3(transform.origin),
          .axes = viewing_axes(transform),
          .raster_centre = Float2{static_cast<float>(size.x), static_cast<float>(size.y)} *
                           (0.5f / static_cast<float>(viewport.stride)),
          .pixel_pitch = static_cast<float>(height / size.y * viewport.stride),
          .orthographic = orthographic};
}

Light place_light(const SceneLight& source, const Transform& transform, double time_s) {
  Light light = source.light;
  const Frame<float> axes = viewing_axes(transform);
  light.position = Float3(transform.origin);
  light.right = axes.x;
  light.up = axes.y;
  light.direction = axes.z;
  light.bounding_radius_m = light.shape == LightShape::kRect ? std::hypot(light.half_width_m, light.half_height_m)
                                                             : light.radius + light.half_height_m;
  light.intensity *= static_cast<float>(source.dimmer.number_at(time_s, 1) * source.on.number_at(time_s, 1));
  // Zero times a negative time is minus zero, which would give a still scene another fingerprint.
  const auto scrolled = [&](float per_s) { return per_s == 0 ? per_s : per_s * static_cast<float>(time_s); };
  light.function_offset = {scrolled(source.function_scroll_per_s.x), scrolled(source.function_scroll_per_s.y)};
  return light;
}

std::vector<bool> moving_nodes(const Scene& scene) {
  std::vector<bool> moves;
  moves.reserve(scene.nodes.size());
  for (const Node& node : scene.nodes) moves.push_back(node.varies() || (node.parent >= 0 && moves[node.parent]));
  return moves;
}

}  // namespace

std::vector<Transform> world_from_nodes(const Scene& scene, double time_s) {
  std::vector<Transform> world;
  world.reserve(scene.nodes.size());
  for (const Node& node : scene.nodes) {
    world.push_back(node.parent < 0 ? node.at(time_s) : world[node.parent] * node.at(time_s));
  }
  return world;
}

Pose pose_at(const Scene& scene, double time_s, const Viewport& viewport, std::optional<Double3> origin) {
  const SceneCamera& camera = scene.cameras[viewport.camera];
  const std::vector<Transform> world = world_from_nodes(scene, time_s);
  if (!origin) origin = time_s == 0 ? world[camera.node].origin : world_from_nodes(scene, 0)[camera.node].origin;
  const auto render_from = [&](int node) { return Transform::translation(-*origin) * world[node]; };

  Pose pose{place_camera(camera, render_from(camera.node), viewport), *origin};
  for (const Instance& instance : scene.instances) pose.render_from_instance.push_back(render_from(instance.node));
  for (const SceneLight& light : scene.lights) {
    pose.switched_on.push_back(light.on.number_at(time_s, 1) != 0);
    pose.lights.push_back(place_light(light, render_from(light.node), time_s));
  }
  return pose;
}

std::vector<bool> moving_instances(const Scene& scene) {
  const std::vector<bool> node_moves = moving_nodes(scene);
  std::vector<bool> moves;
  moves.reserve(scene.instances.size());
  for (const Instance& instance : scene.instances) moves.push_back(node_moves[instance.node]);
  return moves;
}

bool camera_moves(const Scene& scene, int camera) { return moving_nodes(scene)[scene.cameras[camera].node]; }

std::vector<Box<double>> mesh_bounds(const Scene& scene) {
  std::vector<Box<double>> bounds(scene.meshes.size());
  for (size_t i = 0; i < scene.meshes.size(); ++i) {
    for (const Float3& position : scene.meshes[i].positions) bounds[i].include(Double3(position));
  }
  return bounds;
}

std::vector<Box<double>> instance_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& pose) {
  std::vector<Box<double>> boxes(scene.instances.size());
  for (size_t i = 0; i < boxes.size(); ++i)
    boxes[i] = pose.render_from_instance[i].box(meshes[scene.instances[i].mesh]);
  return boxes;
}

std::vector<Box<float>> swept_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& before,
                                     const Pose& after) {
  std::vector<Box<float>> boxes;
  for (size_t i = 0; i < scene.instances.size(); ++i) {
    const Transform& then = before.render_from_instance[i];
    const Transform& now = after.render_from_instance[i];
    if (max_component(abs(then.x - now.x) + abs(then.y - now.y) + abs(then.z - now.z) +
                      abs(then.origin - now.origin)) == 0)
      continue;
    for (const Transform& placement : {then, now}) {
      const Box<double> box = placement.box(meshes[scene.instances[i].mesh]);
      boxes.push_back({Float3(box.low), Float3(box.high)});
    }
  }
  return boxes;
}

Box<double> world_bounds(const Scene& scene) {
  const std::vector<Box<double>> of_meshes = mesh_bounds(scene);
  const std::vector<Transform> world = world_from_nodes(scene, 0);
  Box<double> bounds;
  for (const Instance& instance : scene.instances) bounds.include(world[instance.node].box(of_meshes[instance.mesh]));
  return bounds;
}

void add_framing_camera(Scene& scene) {
  Box<double> bounds = world_bounds(scene);
  if (bounds.empty()) bounds = {Double3(-1), Double3(1)};
  const Double3 size = bounds.size();
  // The view is from the front and a little above. It rises for a flat scene, and moves aside for a narrow one.
  const Double3 back = normalize(Double3(size.x < 0.05 * size.z ? 2 : 0.25, size.y < 0.25 * size.z ? 0.8 : 0.2, 1));
  const Double3 right = normalize(cross({0, 1, 0}, back));

  SceneCamera camera{.fov_y_degrees = 35, .name = "camera"};
  const double tan_y = 0.92 * std::tan(radians(camera.fov_y_degrees) / 2);
  const double tan_x = tan_y * scene.size.x / scene.size.y;
  double distance_m = 0;
  for (int i = 0; i < 8; ++i) {
    const Double3 corner = bounds.corner(i) - bounds.centre();
    const double to_fit_m = max(abs(dot(corner, right)) / tan_x, abs(dot(corner, cross(back, right))) / tan_y);
    distance_m = max(distance_m, dot(corner, back) + to_fit_m);
  }
  camera.node = append(scene.nodes, {.translation = Track::constant(bounds.centre() + back * distance_m),
                                     .rotation = Track::constant(aim(-back, {0, 1, 0}))});
  scene.cameras.push_back(camera);
}

}  // namespace lightproof::internal
