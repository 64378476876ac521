#include "scene/pose.h"

#include <algorithm>
#include <span>

#include "core/parallel.h"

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
  // A cubic track may overshoot below zero.
  light.intensity = max(light.intensity * Rgb(source.tint.vector_at(time_s, Double3(1))), Rgb());
  if (const double range_m = source.range_m.number_at(time_s, 0); range_m > 0)
    light.inverse_range_squared = static_cast<float>(1 / square(range_m));
  if (!source.outer_angle.values.empty())
    light.set_cone(source.inner_angle.number_at(time_s, 0), source.outer_angle.number_at(time_s, 0));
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

template <class T>
bool differ(const Affine<T>& a, const Affine<T>& b) {
  return max_component(abs(a.x - b.x) + abs(a.y - b.y) + abs(a.z - b.z) + abs(a.origin - b.origin)) != 0;
}

// Returns whether `of_joint` holds for any joint that the instance follows, or `of_weight` for any of its weights.
template <class OfJoint, class OfWeight>
bool any_control(const Scene& scene, const Instance& instance, OfJoint of_joint, OfWeight of_weight) {
  const Deformation& shape = scene.meshes[instance.mesh].deformation;
  for (int target = 0; target < shape.target_count; ++target) {
    if (of_weight(instance.first_weight + target)) return true;
  }
  return std::ranges::any_of(shape.joint_bounds,
                             [&](const auto& used) { return of_joint(instance.first_joint + used.first); });
}

void pose_deformations(const Scene& scene, const std::vector<Transform>& world, double time_s, Pose& pose) {
  pose.render_from_rest.reserve(scene.joints.size());
  for (const Joint& joint : scene.joints) {
    Transform placed = world[joint.node] * joint.node_from_rest;
    placed.origin = placed.origin - pose.origin;
    pose.render_from_rest.push_back(placed.to_float());
  }
  for (const Track& weight : scene.morph_weights)
    pose.morph_weights.push_back(static_cast<float>(weight.number_at(time_s, 0)));
}

// The vertices are posed about the instance's first joint, where floats are finest.
Box<double> exact_world_bounds(const Scene& scene, const std::vector<Transform>& world, const Instance& instance) {
  const Deformation& shape = scene.meshes[instance.mesh].deformation;
  const Double3 origin = world[scene.joints[instance.first_joint].node].origin;
  std::vector<Affine<float>> joints(shape.joint_bounds.back().first + 1);
  for (size_t i = 0; i < joints.size(); ++i) {
    const Joint& joint = scene.joints[instance.first_joint + i];
    joints[i] = (Transform::translation(-origin) * world[joint.node] * joint.node_from_rest).to_float();
  }
  std::vector<float> weights;
  for (const Track& weight : std::span(scene.morph_weights).subspan(instance.first_weight, shape.target_count))
    weights.push_back(static_cast<float>(weight.number_at(0, 0)));
  const DeformationView view =
      deformation_view(scene, {.mesh = instance.mesh, .first_joint = 0}, kInPlace, joints.data(), weights.data());
  Box<double> bounds;
  for (int vertex = 0; vertex < view.vertex_count; ++vertex)
    bounds.include(origin + Double3(view.pose(vertex).position));
  return bounds;
}

}  // namespace

std::vector<Transform> world_from_nodes(const Scene& scene, double time_s) {
  constexpr size_t kNodesPerTask = 256;
  std::vector<Transform> world(scene.nodes.size());
  parallel_for((world.size() + kNodesPerTask - 1) / kNodesPerTask, [&](size_t task) {
    for (size_t i = task * kNodesPerTask; i < std::min((task + 1) * kNodesPerTask, world.size()); ++i)
      world[i] = scene.nodes[i].at(time_s);
  });
  for (size_t i = 0; i < world.size(); ++i) {
    if (const int parent = scene.nodes[i].parent; parent >= 0) world[i] = world[parent] * world[i];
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
  pose_deformations(scene, world, time_s, pose);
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
  const auto joint_moves = [&](size_t joint) -> bool { return node_moves[scene.joints[joint].node]; };
  const auto weight_varies = [&](size_t weight) { return scene.morph_weights[weight].varies(); };
  for (const Instance& instance : scene.instances)
    moves.push_back(instance.deforms() ? any_control(scene, instance, joint_moves, weight_varies)
                                       : node_moves[instance.node]);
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

// A posed vertex is a weighted mean of the places to which its joints take it, so it lies within their boxes' bounds.
Box<double> deformed_bounds(const Scene& scene, const Pose& pose, const Instance& instance) {
  const Deformation& shape = scene.meshes[instance.mesh].deformation;
  Double3 reach_m;
  for (int target = 0; target < shape.target_count; ++target)
    reach_m +=
        shape.target_reach_m[target] * static_cast<double>(abs(pose.morph_weights[instance.first_weight + target]));
  Box<float> bounds;
  for (const auto& [joint, box] : shape.joint_bounds) {
    const Affine<float>& m = pose.render_from_rest[instance.first_joint + joint];
    const Float3 centre = m.point(Float3(box.centre()));
    const Float3 rounding = Float3(abs(box.centre()) + box.size() + reach_m) * 0x1p-18f;
    const Float3 half = Float3(box.size() * 0.5 + reach_m) + rounding;
    const Float3 extent = abs(m.x) * half.x + abs(m.y) * half.y + abs(m.z) * half.z + abs(m.origin) * 0x1p-18f;
    bounds.include({centre - extent, centre + extent});
  }
  return {Double3(bounds.low), Double3(bounds.high)};
}

Box<double> bounds_of_instance(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& pose,
                               size_t index) {
  const Instance& instance = scene.instances[index];
  return instance.deforms() ? deformed_bounds(scene, pose, instance)
                            : pose.render_from_instance[index].box(meshes[instance.mesh]);
}

std::vector<Box<double>> instance_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& pose) {
  std::vector<Box<double>> boxes(scene.instances.size());
  for (size_t i = 0; i < boxes.size(); ++i) boxes[i] = bounds_of_instance(scene, meshes, pose, i);
  return boxes;
}

std::vector<Box<float>> swept_bounds(const Scene& scene, const std::vector<Box<double>>& meshes, const Pose& before,
                                     const Pose& after) {
  std::vector<Box<float>> boxes;
  const auto joint_moved = [&](size_t joint) {
    return differ(before.render_from_rest[joint], after.render_from_rest[joint]);
  };
  const auto weight_changed = [&](size_t weight) {
    return before.morph_weights[weight] != after.morph_weights[weight];
  };
  for (size_t i = 0; i < scene.instances.size(); ++i) {
    const Instance& instance = scene.instances[i];
    const bool moved = instance.deforms() ? any_control(scene, instance, joint_moved, weight_changed)
                                          : differ(before.render_from_instance[i], after.render_from_instance[i]);
    if (!moved) continue;
    for (const Pose* pose : {&before, &after}) {
      const Box<double> box = bounds_of_instance(scene, meshes, *pose, i);
      boxes.push_back({Float3(box.low), Float3(box.high)});
    }
  }
  return boxes;
}

Box<double> world_bounds(const Scene& scene) {
  const std::vector<Box<double>> of_meshes = mesh_bounds(scene);
  const std::vector<Transform> world = world_from_nodes(scene, 0);
  Box<double> bounds;
  for (const Instance& instance : scene.instances)
    bounds.include(instance.deforms() ? exact_world_bounds(scene, world, instance)
                                      : world[instance.node].box(of_meshes[instance.mesh]));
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
