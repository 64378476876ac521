// A Scene is plain host data as it was loaded, over all of time. Space is in metres and right-handed, with +y up.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "scene/animation.h"
#include "scene/deformation.h"
#include "scene/fog.h"
#include "scene/material.h"

namespace lightproof::internal {

using Triangle = std::array<uint32_t, 3>;

// Every array of vertex attributes but `positions` may be empty.
struct Mesh {
  std::vector<Triangle> triangles;
  std::vector<Float3> positions;
  std::vector<Float3> normals;
  std::vector<Float4> tangents;  // As in glTF, w is the bitangent's sign.
  std::vector<Float4> colors;
  std::vector<std::vector<Float2>> uv_sets;
  Deformation deformation;
};

// At most one array is filled. Whole numbers keep their file's depth and channels; see TextureView.
struct Texture {
  Int2 size;
  std::vector<uint8_t> bytes;
  std::vector<uint16_t> words;
  std::vector<Float4> floats;
  int channels = 4;
  bool srgb = false;

  // `locate` says where each array is to be found.
  template <class Locate>
  TextureView view(Locate locate) const {
    return {size, channels, locate(bytes), locate(words), locate(decoding_table()), locate(floats)};
  }
  // Returns the linear colour that each whole number stands for.
  const std::vector<float>& decoding_table() const;
};

// This `locate` is for views that the host reads.
inline constexpr auto kInPlace = [](const auto& values) { return values.empty() ? nullptr : values.data(); };

// A Role says whether a real-time method's shadow rays see an instance. The reference sees every surface, and no proxy.
enum class Role : uint8_t { kBoth, kSurfaceOnly, kProxy };

struct Instance {
  int mesh = 0;
  int material = 0;
  int node = 0;
  uint8_t channels = 1;
  Role role = Role::kBoth;
  bool casts_shadows = true;
  // An instance with joints deforms. Its joints and its morph weights start at these places in the scene's lists.
  int first_joint = kNone;
  int first_weight = 0;

  bool deforms() const { return first_joint != kNone; }
};

// Lights and cameras look along their node's -z, with its +y up. The node's scale does not affect them.
struct SceneLight {
  std::string name;
  int node = 0;
  Light light;   // The light is at the origin until it is posed.
  Track dimmer;  // This multiplies the intensity.
  Track on;
  Float2 function_scroll_per_s;
  Track tint;  // This multiplies the intensity too.
  // These replace the light's own range and cone, unless they are empty. The two half angles are in radians.
  Track range_m, inner_angle, outer_angle;
};

struct SceneCamera {
  int node = 0;
  double fov_y_degrees = 45;
  double orthographic_height_m = 0;  // Zero means a perspective camera.
  double aspect = 0;                 // This is width over height, or 0 if the model file does not state it.
  std::string name;
};

// An Editor is the program that a level was made in. Reports speak in its axes, units and property names.
enum class Editor : uint8_t { kUnknown, kUnreal, kBlender };

struct Scene {
  std::string name;            // Reports call the scene by this.
  std::string source_hash;     // A scene that was built in memory has this in place of a scene file.
  std::filesystem::path file;  // This is the scene file, or the model that was loaded by itself.
  // This is the scene file's text, or a text that would place the model. It is empty if no file could give the scene.
  std::string text;
  std::vector<Mesh> meshes;
  std::vector<Texture> textures;
  std::vector<Material> materials;
  std::vector<Node> nodes;
  std::vector<Instance> instances;
  std::vector<Joint> joints;
  std::vector<Track> morph_weights;
  std::vector<SceneLight> lights;
  std::vector<float> profiles;  // The IES tables lie end to end; see shading/profile.h.
  std::vector<std::string> light_groups;
  std::vector<SceneCamera> cameras;  // The first camera is the one in use.
  Sky sky;
  Fog fog;
  bool has_translucency = false;  // If true, direct lighting draws blended surfaces as translucent layers.
  Int2 size{1280, 720};
  Int2 own_size = size;  // The scene's files give this size, which a caller may have replaced.
  std::optional<double> ev100;
  Editor editor = Editor::kUnknown;

  std::set<std::filesystem::path> files;  // Loading the scene read these files.
  std::set<std::string> warnings;

  bool has_sky() const { return max_component(sky.radiance) > 0; }
  bool emits(const Instance& instance) const {
    return instance.role != Role::kProxy && max_component(materials[instance.material].emission) > 0;
  }
  bool is_translucent(const Instance& instance) const {
    return has_translucency && materials[instance.material].alpha_mode == AlphaMode::kBlend;
  }
  bool has_camera_media() const { return fog.extinction_per_m > 0 || has_translucency; }
  bool has_emissive_meshes() const;
  size_t triangle_count() const;
  // Returns the time of the last keyframe.
  double duration_s() const;
  // Returns false only if nothing in the scene can change within this span.
  bool changes_between(double start_s, double end_s) const;
};

// Appends `item` and returns its index.
template <class T>
int append(std::vector<T>& list, std::type_identity_t<T> item) {
  list.push_back(std::move(item));
  return static_cast<int>(list.size()) - 1;
}

// These limits on input are well above real use.
inline constexpr int kMaxImageSide = 16384;
inline constexpr int kMaxLights = 1'000'000;
inline constexpr int kMaxInstances = 4'000'000;
inline constexpr int kMaxLightGroups = 32;
inline constexpr int kMaxNesting = 256;

}  // namespace lightproof::internal
