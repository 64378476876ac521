// This file reads the "lights" of a scene file.
#pragma once

#include "io/ies/ies.h"
#include "io/json_value.h"
#include "io/texture_library.h"

namespace lightproof::internal {

class LightReader {
 public:
  LightReader(Scene& scene, TextureLibrary& textures) : scene_(&scene), textures_(&textures) {}

  void add(const JsonValue& entry);

 private:
  struct StoredProfile {
    IesProfile profile;
    int offset = 0;  // The table starts at this offset in Scene::profiles.
  };

  const StoredProfile& load_profile(const JsonValue& path);
  void read_function(const JsonValue& function, SceneLight& light);

  Scene* scene_;
  TextureLibrary* textures_;
  std::map<Path, StoredProfile> profiles_;
};

// Returns the keys that a light of this type may have.
std::vector<std::string> light_keys(const std::string& type);

}  // namespace lightproof::internal
