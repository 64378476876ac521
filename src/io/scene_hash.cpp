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
  if (m.is_specular_glossiness || m.is_unlit || max_component(m.absorption_per_m) > 0)
    hash.add(m.is_specular_glossiness, m.is_unlit, m.absorption_per_m);
}

void add_light(Fingerprint& hash, const Light& l) {
  hash.add(l.position, l.inverse_range_squared, l.direction, l.intensity, l.shape, l.channels, l.casts_shadows,
           l.versine_outer, l.inverse_cos_span, l.falloff_exponent, l.radius, l.up, l.half_width_m, l.half_height_m,
           l.barn_door_depth_m, l.barn_door_flare_m, l.diffuse_scale, l.specular_scale, l.profile, l.source_texture,
           l.function_texture, l.function_scale, l.function_offset, l.function_projection);
  if (l.has_plain_window || l.has_smoothstep_cone || l.is_shaped())
    hash.add(l.has_plain_window, l.has_smoothstep_cone, l.is_ellipse, l.cot_half_spread);
}

// A texture is hashed as 8-bit or as linear RGBA, so that the fingerprint does not depend on how it is packed.
void add_texture(Fingerprint& hash, const Texture& texture) {
  const auto channels = static_cast<size_t>(texture.channels);
  const size_t step = channels >= 3 ? 1 : 0;
  std::vector<std::array<uint8_t, 4>> bytes(texture.bytes.size() / channels);
  for (size_t i = 0; i < bytes.size(); ++i) {
    const uint8_t* codes = &texture.bytes[i * channels];
    bytes[i] = {codes[0], codes[step], codes[2 * step], channels % 2 == 0 ? codes[channels - 1] : uint8_t{UINT8_MAX}};
  }
  std::vector<Float4> decoded(texture.words.size() / channels);
  const TextureView view = texture.view(kInPlace);
  for (int i = 0; i < std::ssize(decoded); ++i) decoded[i] = view.texel(i, 0);
  hash.add(texture.size, bytes, decoded.empty() ? texture.floats : decoded, texture.srgb && !bytes.empty());
}

void add_deformation(Fingerprint& hash, const Deformation& d) {
  if (!d.joint_bounds.empty()) hash.add(d.influences, d.position_offsets, d.normal_offsets, d.tangent_offsets);
}

}  // namespace

// A rarer feature is hashed only where it is used, so that other scenes keep the fingerprints in stored files.
SceneHash::SceneHash(const Scene& scene, int camera) : scene_(&scene), camera_(camera) {
  Fingerprint hash;
  for (const Mesh& mesh : scene.meshes) {
    hash.add(mesh.triangles, mesh.positions, mesh.normals, mesh.tangents, mesh.colors);
    for (const std::vector<Float2>& uvs : mesh.uv_sets) hash.add(uvs);
    add_deformation(hash, mesh.deformation);
  }
  for (const Texture& texture : scene.textures) add_texture(hash, texture);
  for (const Material& material : scene.materials) add_material(hash, material);
  for (const Instance& instance : scene.instances) {
    hash.add(instance.mesh, instance.material, instance.channels, instance.role);
    if (!instance.casts_shadows || instance.deforms())
      hash.add(instance.casts_shadows, instance.first_joint, instance.first_weight);
  }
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
  if (!scene.joints.empty()) hash.add(pose.render_from_rest, pose.morph_weights);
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
