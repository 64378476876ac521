// A Model is a model file that is read once and can be placed any number of times.
#pragma once

#include "io/clip.h"
#include "io/texture_library.h"

namespace lightproof::internal {

// A model's meshes and materials are already in the scene. Its indices of nodes, joints and morph weights are local
// to the model.
struct Model {
  std::vector<Node> nodes;
  std::vector<Instance> instances;
  std::vector<SceneLight> lights;
  std::vector<SceneCamera> cameras;
  Editor editor = Editor::kUnknown;  // This is the editor that exported the file.
  std::vector<Joint> joints;
  std::vector<Track> morph_weights;
  std::vector<Clip> clips;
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

// Says how a model's meshes, or those under one of its nodes, take part in a scene.
struct SurfaceRules {
  int material = kNone;  // If set, this replaces the model's materials.
  uint8_t channels = 1;
  bool casts_shadows = true;
  bool is_hidden = false;  // This leaves out lights too.
};

struct Placement {
  int parent_node = kNone;
  SurfaceRules rules;
  std::vector<SurfaceRules> node_rules;  // This is empty, or replaces `rules` for each of the model's nodes.
  Role role = Role::kBoth;               // A proxy brings no lights or cameras.
  bool has_lights = true;
  std::vector<const Clip*> clips;  // These clips of the model play, from time 0.
};

void place_model(const Model& model, const Placement& placement, Scene& scene);

// Returns the clips that play if none is chosen, and warns if any of the model's is left out.
std::vector<const Clip*> play_default_clips(const Model& model, const Path& file, Scene& scene);

}  // namespace lightproof::internal
