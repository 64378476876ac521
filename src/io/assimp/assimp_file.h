// An AssimpFile reads a model through Assimp, and converts its meshes to the scene's form.
#pragma once

#include <assimp/scene.h>

#include <assimp/Importer.hpp>

#include "io/model.h"

namespace lightproof::internal {

class AssimpFile {
 public:
  // If there are `bytes`, Assimp reads them in place of the file's own.
  AssimpFile(const Path& file, const ImportTarget& target, std::string_view bytes = {});

  const aiScene& contents() const { return *contents_; }

  // Converts one of the file's meshes on first use, and returns its index in the scene, or kNone without triangles.
  int mesh(unsigned index);

 private:
  Path file_;
  Scene* scene_;
  Assimp::Importer importer_;
  const aiScene* contents_;
  std::map<unsigned, int> meshes_;
};

}  // namespace lightproof::internal
