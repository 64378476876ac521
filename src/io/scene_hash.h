// A SceneHash is a fingerprint of all that decides a scene's images, except their size, however its files spell it.
#pragma once

#include <string>

#include "scene/scene.h"

namespace lightproof::internal {

class SceneHash {
 public:
  // Hashes the meshes and textures once. `scene` must outlive this object.
  explicit SceneHash(const Scene& scene, int camera = 0);

  std::string at(double time_s) const;

 private:
  const Scene* scene_;
  int camera_;
  uint64_t of_contents_;
};

// Hashes the assignment of lights to layers. A SceneHash leaves that out, since it does not change the image itself.
std::string hash_light_groups(const Scene& scene);

std::string hash_text(std::string_view text);
// Hashes the files' contents.
std::string hash_files(const std::set<std::filesystem::path>& files);

}  // namespace lightproof::internal
