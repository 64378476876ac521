#include "io/scene_hash.h"

#include <OpenImageIO/hash.h>
#include <fmt/ranges.h>

#include "io/files.h"
#include "scene/pose.h"

namespace lightproof::internal {
namespace {

class Fingerprint {
 public:
  explicit Fingerprint(uint64_t state = 0) : state_(state) {}

  template <class... Values>
  void add(const Values&... values) {
    (add_one(values), ...);
  }
  uint64_t value() const { return state_; }

 private:
  void add_bytes(const void* bytes, size_t count) { state_ = OIIO::xxhash::XXH64(bytes, count, state_ + count); }

  // T must have no padding, because its bytes are hashed.
  template <class T>
  void add_one(const T& value) {
    add_bytes(&value, sizeof(T));
  }
  template <class T>
  void add_one(const std::vector<T>& values) {
    add_bytes(values.data(), values.size() * sizeof(T));
  }

  uint64_t state_;
};

void add_material(Fingerprint& hash, const Material& m) {
  hash.add(m.base_color, m.metallic, m.roughness, m.dielectric_f0, m.specular_weight, m.emission, m.opacity,
           m.alpha_cutoff, m.transmission, m.ior, m.coat, m.coat_roughness, m.subsurface, m.subsurface_color,
           m.alpha_mode, m.emits_from_both_sides, m.refracts, m.textures);
}

void add_light(Fingerprint& hash, const Light& l) {
  hash.add(l.position, l.inverse_range_squared, l.direction, l.intensity, l.shape, l.channels, l.casts_shadows,
           l.versine_outer, l.inverse_cos_span, l.falloff_exponent, l.radius, l.up, l.half_width_m, l.half_height_m,
           l.barn_door_depth_m, l.barn_door_flare_m, l.diffuse_scale, l.specular_scale, l.profile, l.source_texture,
           l.function_texture, l.function_scale, l.function_offset, l.function_projection);
}

}  // namespace

SceneHash::SceneHash(const Scene& scene, int camera) : scene_(&scene), camera_(camera) {
  Fingerprint hash;
  for (const Mesh& mesh : scene.meshes) {
    hash.add(mesh.triangles, mesh.positions, mesh.normals, mesh.tangents, mesh.colors);
    for (const std::vector<Float2>& uvs : mesh.uv_sets) hash.add(uvs);
  }
  for (const Texture& texture : scene.textures) hash.add(texture.size, texture.bytes, texture.floats, texture.srgb);
  for (const Material& material : scene.materials) add_material(hash, material);
  for (const Instance& instance : scene.instances)
    hash.add(instance.mesh, instance.material, instance.channels, instance.role);
  // Camera media are hashed only if they are used, so that other scenes keep the fingerprints in stored files.
  if (scene.has_camera_media()) hash.add(scene.fog, scene.has_translucency);
  of_contents_ = hash.value();
}

std::string SceneHash::at(double time_s) const {
  const Scene& scene = *scene_;
  Fingerprint hash(of_contents_);
  const Pose pose = pose_at(scene, time_s, {camera_, scene.size});
  const SceneCamera& camera = scene.cameras[camera_];
  hash.add(pose.render_from_instance, pose.camera.position, pose.camera.axes, camera.fov_y_degrees,
           camera.orthographic_height_m);
  for (const Light& light : pose.lights) add_light(hash, light);
  hash.add(scene.profiles, scene.sky.radiance, scene.sky.texture, scene.sky.rotation_turns);
  return fmt::format("{:016x}", hash.value());
}

std::string hash_text(std::string_view text) {
  return fmt::format("{:016x}", OIIO::xxhash::XXH64(text.data(), text.size(), 0));
}

std::string hash_light_groups(const Scene& scene) {
  std::string groups = fmt::format("{}\n{}", fmt::join(scene.light_groups, "\n"), scene.sky.group);
  for (const SceneLight& light : scene.lights) groups += fmt::format(" {}", light.light.group);
  return hash_text(groups);
}

std::string hash_files(const std::set<Path>& files) {
  std::string hashes;
  for (const Path& file : files) hashes += hash_text(read_file(file));
  return hash_text(hashes);
}

}  // namespace lightproof::internal
