// This file reads a glTF file's animations as clips.
#pragma once

#include "io/gltf/gltf_document.h"
#include "io/model.h"

namespace lightproof::internal {

// Says what each of the file's nodes and lights became in the model.
struct GltfTargets {
  struct Weights {
    int first = 0;
    int count = 0;
  };

  std::map<int, int> nodes;
  std::map<int, Weights> weights;  // The key is the file's node.
  std::multimap<int, int> lights;  // The key is the file's light, which several nodes may use.
};

std::vector<Clip> read_gltf_clips(GltfDocument& document, const GltfTargets& targets);

}  // namespace lightproof::internal
