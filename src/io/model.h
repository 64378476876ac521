// A Model is a model file that is read once and can be placed any number of times.
#pragma once

#include "io/texture_library.h"

namespace lightproof::internal {

// A model's meshes and materials are already in the scene. Its node indices are local to the model.
struct Model {
  std::vector<Node> nodes;
  std::vector<Instance> instances;
  std::vector<SceneLight> lights;
  std::vector<SceneCamera> cameras;
  Editor editor = Editor::kUnknown;  // This is the editor that exported the file.
};

// Holds the scene and the texture library that an importer adds to.
struct ImportTarget {
  Scene& scene;
  TextureLibrary& textures;
  bool needs_materials = true;  // This is false if the materials will all be replaced, so their faults do not matter.
};

inline bool is_gltf(const Path& file) { return extension_of(file) == ".gltf" || extension_of(file) == ".glb"; }

inline bool is_model(const Path& file) {
  const std::string extension = extension_of(file);
  return is_gltf(file) || extension == ".obj" || extension == ".fbx" || extension == ".ply";
}

Model import_model(const Path& file, const ImportTarget& target);

struct Placement {
  int parent_node = kNone;
  int material = kNone;  // If set, this replaces all of the model's materials.
  uint8_t channels = 1;
  Role role = Role::kBoth;  // A proxy brings no lights or cameras.
  bool has_lights = true;
};

void place_model(const Model& model, const Placement& placement, Scene& scene);

// Gives a light the cone between two half angles, in radians.
void set_cone(Light& light, double inner_angle, double outer_angle);

}  // namespace lightproof::internal
