// A fingerprint of all that decides a scene's images, apart from their size, however its files spell it.
#pragma once

#include <string>

#include "scene/scene.h"

namespace lightproof::internal {

class SceneHash {
 public:
  // Reads the meshes and textures, once. `scene` must outlive this.
  explicit SceneHash(const Scene& scene);

  std::string at(double time_s) const;

 private:
  const Scene* scene_;
  uint64_t of_contents_;
};

// Which lights go to which layers. That is no part of a SceneHash, since it leaves the image itself alone.
std::string hash_light_groups(const Scene& scene);

std::string hash_text(std::string_view text);
// Of their bytes.
std::string hash_files(const std::set<std::filesystem::path>& files);

}  // namespace lightproof::internal
