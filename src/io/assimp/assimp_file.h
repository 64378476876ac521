// A model file as Assimp reads it, and its meshes in the scene's form.
#pragma once

#include <assimp/scene.h>

#include <assimp/Importer.hpp>

#include "io/model.h"

namespace lightproof::internal {

class AssimpFile {
 public:
  AssimpFile(const Path& file, const ImportTarget& target);

  const aiScene& contents() const { return *contents_; }

  // The scene's index for one of the file's meshes, which is converted on first use; kNone if it has no triangles.
  int mesh(unsigned index);

 private:
  Path file_;
  Scene* scene_;
  Assimp::Importer importer_;
  const aiScene* contents_;
  std::map<unsigned, int> meshes_;
};

}  // namespace lightproof::internal
