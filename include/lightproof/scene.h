// Loading, building and importing scenes. docs/scenes.md describes the scene file.
#pragma once

#include <array>
#include <optional>

#include "lightproof/context.h"
#include "lightproof/data.h"

namespace lightproof {

namespace internal {
struct Scene;
}

// A triangle's front is the side from which its corners run anticlockwise.
struct Mesh {
  std::vector<std::array<float, 3>> positions_m;
  std::vector<std::array<uint32_t, 3>> triangles;
  // Each of these two is empty, or has an entry for each position.
  std::vector<std::array<float, 3>> normals;
  std::vector<std::array<float, 2>> uvs;
};

struct SceneInfo {
  using Point = std::array<double, 3>;

  Size size;
  std::optional<double> ev100;       // If there is none, each job meters the scene.
  std::vector<std::string> cameras;  // The first is in use, and the next four fields describe it.
  Point camera_position_m{}, camera_direction{};
  double fov_y_degrees = 0;
  double orthographic_height_m = 0;  // It is zero for a perspective camera.
  size_t triangles = 0, instances = 0, emissive_instances = 0, meshes = 0, materials = 0, textures = 0;
  std::optional<std::array<Point, 2>> bounds_m;
  std::map<std::string, int> lights_by_type;
  std::vector<std::string> light_groups;
  std::string sky;  // It is "constant", "image" or empty.
  double duration_s = 0;
  std::string hash;
  std::vector<std::string> warnings;
};

// These take the place of a scene's own choices.
struct View {
  std::optional<Size> size;
  std::string camera;  // It names one of the scene's cameras, or of its models'.
};

// A scene never changes, so any number of jobs may share one.
class Scene {
 public:
  // Loads a scene file, or a model by itself. Of the context, only the limit on threads applies.
  static Scene load(const Path& file, const View& view = {}, const Context& context = {});
  // Builds a scene from the text of a scene file. An object's "shape" may name one of `meshes`, and paths start from
  // `folder`.
  static Scene build(const std::string& json, const std::map<std::string, Mesh>& meshes = {}, const Path& folder = {});
  explicit Scene(internal::Scene scene);

  SceneInfo info() const;

  const std::shared_ptr<const internal::Scene>& data() const { return data_; }

 private:
  std::shared_ptr<const internal::Scene> data_;
};

struct ImportOptions {
  // These are text files of actors copied in the Unreal editor, and the level's glTF export, in any order.
  std::vector<Path> files;
  Path output;
  bool replace = false;
};

struct ImportResult {
  int copied_lights = 0;
  int replaced_lights = 0;           // These are the copied lights that stand in for one of the export's.
  int exported_lights = 0;           // These come from the export alone.
  std::vector<std::string> remarks;  // Each says what was not carried, or was guessed.
};

// Writes a scene file for an Unreal level.
ImportResult import_unreal_level(const ImportOptions& options, const Context& context = {});

}  // namespace lightproof
