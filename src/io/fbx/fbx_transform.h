// This file places FBX models. One model becomes a chain of nodes, because of its pivots and its order of rotation.
#pragma once

#include <assimp/scene.h>

#include "io/fbx/fbx_document.h"

namespace lightproof::internal {

// Assimp's nodes for one model run from `first` through `named`, which holds its meshes, to `last`, its children's
// parent.
struct FbxChain {
  const aiNode* first;
  const aiNode* named;
  const aiNode* last;

  FbxChain(const FbxObject& model, const aiNode& top);
};

// A model's geometric transform moves its own mesh, light or camera, but not its children.
struct FbxPlace {
  int of_contents = kNone;
  int of_children = kNone;
};

Node still_fbx_node(const aiNode& node, int parent);

FbxPlace place_fbx_model(const FbxDocument& document, const FbxObject& source, const FbxChain& chain, int parent,
                         Model& model);

Transform world_from_model_node(const Model& model, int node, double time_s);

// Returns a node that stands where `node` does, and faces `target` at all times. `above` may be kNone.
int aim_model_node(Model& model, int node, int target, int above, const std::string& name);

}  // namespace lightproof::internal
