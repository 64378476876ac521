#include "transport/world_storage.h"

#include <algorithm>

#include "core/tiling.h"

namespace lightproof::internal {

WorldStorage::WorldStorage(const DeviceScene& scene) : scene_(&scene) {
  const auto surfaces = [&](bool transparent) {
    return [&, transparent](int i) {
      const Instance& instance = scene.scene().instances[i];
      return instance.role != Role::kProxy &&
             scene.scene().materials[instance.material].is_transparent() == transparent;
    };
  };
  world_.solid = solid_.emplace(scene, Cutout::kMasks, surfaces(false)).tracer();
  world_.transparent = transparent_.emplace(scene, Cutout::kMasks, surfaces(true)).tracer();
  world_.has_absorbing_solids = std::ranges::any_of(
      scene.scene().materials, [](const Material& material) { return max_component(material.absorption_per_m) > 0; });
  solid_->mount_lights();
  select_lights(LightSubset::kAll);
  gather_emissive_triangles();

  const SkyTables tables = tabulate_sky(scene.scene());
  sky_tables_ = scene.device().upload(tables.shares);
  world_.sky = {scene.scene().sky, tables.size, sky_tables_.data()};
}

WorldStorage::WorldStorage(const DeviceScene& scene, const Accelerator& opaque_pass)
    : scene_(&scene), opaque_pass_(&opaque_pass) {
  world_.solid = opaque_pass.tracer();
  world_.solid.scene.light_extinction_per_m = scene.scene().fog.extinction_per_m;
}

void WorldStorage::follow_pose() {
  for (const auto& [surfaces, tracer] : {std::pair{&solid_, &world_.solid}, {&transparent_, &world_.transparent}}) {
    if (!*surfaces) continue;
    (*surfaces)->follow_pose();
    *tracer = (*surfaces)->tracer();
  }
  select_lights(LightSubset::kAll);
  if (scene_->has_moving_instances()) gather_emissive_triangles();
}

bool WorldStorage::select_lights(LightSubset subset) {
  std::vector<LightNode> nodes;
  std::vector<LightNode> leaves;
  const std::vector<Light>& lights = scene_->pose().lights;
  world_.has_area_lights = false;
  for (int i = 0; i < std::ssize(lights); ++i) {
    const Light& light = lights[i];
    const LightSubset excluded_by = light.is_delta() ? LightSubset::kWithExtent : LightSubset::kWithoutExtent;
    if (subset == excluded_by || max_component(light.intensity) == 0) continue;
    world_.has_area_lights = world_.has_area_lights || !light.is_delta();
    (light.shape == LightShape::kDirectional ? nodes : leaves).push_back(light_leaf(light, i));
  }
  const int root = static_cast<int>(nodes.size());
  build_light_tree(std::move(leaves), nodes);
  light_nodes_ = scene_->device().upload(nodes);
  world_.lights = {light_nodes_.data(), root, static_cast<int>(nodes.size())};
  return !nodes.empty();
}

double WorldStorage::typical_light_count() const {
  constexpr double kLightsInRange = 30;
  const std::vector<Light>& lights = scene_->pose().lights;
  const auto endless = static_cast<double>(std::ranges::count(lights, 0.0f, &Light::inverse_range_squared));
  return min(static_cast<double>(lights.size()), endless + kLightsInRange);
}

void WorldStorage::provide_shafts(bool has_many_samples) {
  constexpr double kManySamples = 16;
  const double ray_count = static_cast<double>(scene_->viewport().image_pixel_count()) * typical_light_count() *
                           (has_many_samples ? kManySamples : 1);
  world_.solid.bvh = (solid_ ? *solid_ : *opaque_pass_).tracer_for_shafts(ray_count).bvh;
}

void WorldStorage::gather_emissive_triangles() {
  const Scene& scene = scene_->scene();
  std::vector<EmissiveTriangle> triangles;
  std::vector<TriangleLight<float>> lamps;
  std::vector<int> first_triangle;
  std::vector<LightNode> leaves;
  for (int instance = 0; instance < std::ssize(scene.instances); ++instance) {
    first_triangle.push_back(static_cast<int>(triangles.size()));
    if (!scene.emits(scene.instances[instance])) continue;
    InstanceView view = scene_->host_instances()[instance];
    std::vector<Float3> deformed(scene.instances[instance].deforms() ? view.vertex_count : 0);
    if (!deformed.empty()) {
      scene_->read_deformed(instance, deformed.data());
      view.positions = deformed.data();
    }
    const Material& material = scene.materials[view.material];
    for (int triangle = 0; triangle < view.triangle_count; ++triangle) {
      const PlacedTriangle placed = place_triangle(view, triangle);
      const LightNode leaf = triangle_leaf(placed.corners, placed.area_vector(), luminance(material.emission),
                                           material.emits_from_both_sides, append(triangles, {instance, triangle}));
      const auto [a, b, c] = placed.corners;
      const bool varies =
          material[Slot::kEmission].texture != kNone || material.alpha_mode != AlphaMode::kOpaque || material.is_unlit;
      lamps.push_back({a, b - a, c - a, placed.normal(), material.emission, 0.5f * length(placed.area_vector()),
                       placed.safe_offset(placed.normal()), material.emits_from_both_sides ? 1.0f : 0.0f,
                       varies ? 1.0f : 0.0f});
      // A triangle that is too small to have a normal is not sampled, and is left for paths to hit.
      if (leaf.intensity > 0 && length_squared(leaf.axis) > 0.99f && (view.baked || !view.collapsed))
        leaves.push_back(leaf);
    }
  }

  std::vector<LightNode> nodes;
  build_light_tree(std::move(leaves), nodes);
  for (int node = 0; node < std::ssize(nodes); ++node) {
    if (nodes[node].is_leaf()) triangles[nodes[node].item].leaf_node = node;
  }
  emissive_nodes_ = scene_->device().upload(nodes);
  emissive_triangles_ = scene_->device().upload(triangles);
  lamps_ = scene_->device().upload(lamps);
  first_emissive_triangle_ = scene_->device().upload(first_triangle);
  world_.emissive_tree = {emissive_nodes_.data(), 0, static_cast<int>(nodes.size())};
  world_.emissive_triangles = emissive_triangles_.data();
  world_.lamps = lamps_.data();
  world_.first_emissive_triangle = first_emissive_triangle_.data();
}

}  // namespace lightproof::internal
