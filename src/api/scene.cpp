#include "lightproof/scene.h"

#include <fmt/format.h>

#include <algorithm>

#include "api/limits.h"
#include "io/scene_hash.h"
#include "io/scene_json/scene_file.h"
#include "scene/pose.h"

namespace lightproof::internal {
namespace {

Mesh checked_mesh(const std::string& name, const lightproof::Mesh& given) {
  const auto refuse = [&](const char* cause) {
    return InputError(fmt::format("the mesh \"{}\" {}", name, cause), "meshes");
  };
  const size_t count = given.positions_m.size();
  if (given.triangles.empty()) throw refuse("has no triangles");
  for (const size_t size : {given.normals.size(), given.uvs.size()}) {
    if (size != 0 && size != count) throw refuse("needs a normal and a UV for each position, or none");
  }
  if (std::ranges::any_of(given.triangles, [&](const Triangle& t) { return std::ranges::max(t) >= count; }))
    throw refuse("has a triangle with a corner past its last position");
  const auto finite = [&](const auto& values) {
    if (!std::ranges::all_of(values, [](float x) { return std::isfinite(x); }))
      throw refuse("has a value that is not finite");
    return values;
  };
  Mesh mesh{.triangles = given.triangles, .uv_sets = std::vector<std::vector<Float2>>(given.uvs.empty() ? 0 : 1)};
  for (const auto& position : given.positions_m) mesh.positions.push_back(std::bit_cast<Float3>(finite(position)));
  for (const auto& normal : given.normals) mesh.normals.push_back(std::bit_cast<Float3>(finite(normal)));
  for (const auto& uv : given.uvs) mesh.uv_sets.front().push_back(std::bit_cast<Float2>(finite(uv)));
  return mesh;
}

SceneInfo info_of(const Scene& scene) {
  const auto point = [](const Double3& v) { return SceneInfo::Point{v.x, v.y, v.z}; };
  const SceneCamera& camera = scene.cameras.front();
  const Transform view = world_from_nodes(scene, 0)[camera.node];
  SceneInfo info{.size = {scene.size.x, scene.size.y},
                 .ev100 = scene.ev100,
                 .camera_position_m = point(view.origin),
                 .camera_direction = point(-normalize(view.z)),
                 .fov_y_degrees = camera.fov_y_degrees,
                 .orthographic_height_m = camera.orthographic_height_m,
                 .triangles = scene.triangle_count(),
                 .instances = scene.instances.size(),
                 .meshes = scene.meshes.size(),
                 .materials = scene.materials.size(),
                 .textures = scene.textures.size(),
                 .light_groups = scene.light_groups,
                 .duration_s = scene.duration_s(),
                 .hash = SceneHash(scene).at(0),
                 .warnings = {scene.warnings.begin(), scene.warnings.end()}};
  for (const SceneCamera& each : scene.cameras) info.cameras.push_back(each.name);
  for (const Instance& instance : scene.instances) info.emissive_instances += scene.emits(instance) ? 1 : 0;
  if (const Box<double> bounds = world_bounds(scene); !bounds.empty())
    info.bounds_m = {point(bounds.low), point(bounds.high)};
  for (const SceneLight& entry : scene.lights) {
    constexpr std::array kShapes{"point", "sphere", "tube", "rect", "directional"};
    ++info.lights_by_type[entry.light.has_cone() ? "spot" : kShapes[static_cast<size_t>(entry.light.shape)]];
  }
  if (scene.has_sky()) info.sky = scene.sky.texture == kNone ? "constant" : "image";
  return info;
}

}  // namespace

}  // namespace lightproof::internal

namespace lightproof {

Scene::Scene(internal::Scene scene) : data_(std::make_shared<internal::Scene>(std::move(scene))) {}

Scene Scene::load(const Path& file, const View& view, const Context& context) {
  const internal::Device thread_limit(DeviceChoice::kCpu, context.threads);
  std::optional<internal::Int2> pixels;
  if (const std::optional<Size>& size = view.size) {
    for (const int side : {size->width, size->height}) internal::check_range("size", side, 1, internal::kMaxImageSide);
    pixels = {size->width, size->height};
  }
  internal::Scene scene = internal::load_scene(file, pixels, view.camera);
  scene.name = file.filename().string();
  return Scene(std::move(scene));
}

Scene Scene::build(const std::string& json, const std::map<std::string, Mesh>& meshes, const Path& folder) {
  std::map<std::string, internal::Mesh> shapes;
  for (const auto& [name, mesh] : meshes) shapes[name] = internal::checked_mesh(name, mesh);
  const Path name = folder / "<scene>";
  internal::Scene scene = internal::parse_scene(name, json, {}, std::move(shapes));
  scene.files.erase(name);
  scene.name = "a built scene";
  scene.source_hash = internal::hash_text(json);
  return Scene(std::move(scene));
}

SceneInfo Scene::info() const { return internal::info_of(*data_); }

}  // namespace lightproof
