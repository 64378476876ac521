// Gives each image one place among a scene's textures, and decodes them all together on every core.
#pragma once

#include <map>

#include "io/files.h"
#include "scene/scene.h"

namespace lightproof::internal {

struct ImageSource {
  Path path;             // for an embedded image, a unique name whose extension gives its format
  std::string embedded;  // its bytes, if it is no file of its own
  std::string used_by;   // for error messages
};

// How integer texels are meant. Floats are always linear.
enum class Encoding : uint8_t { kSrgb, kLinear };

class TextureLibrary {
 public:
  explicit TextureLibrary(Scene& scene) : scene_(&scene) {}

  // The texture stays empty until load_requested().
  int request(ImageSource source, Encoding encoding);
  void load_requested();

  // Loads colours as floats at once. With `levels`, halved copies follow, down to one texel, and are counted there.
  int load_radiance(const Path& path, int* levels = nullptr);

 private:
  struct Request {
    ImageSource source;
    Encoding encoding;
    int texture;
  };

  Scene* scene_;
  std::map<std::pair<Path, Encoding>, int> requested_;
  std::map<std::pair<Path, bool>, std::pair<int, int>> radiance_;
  std::vector<Request> pending_;
};

}  // namespace lightproof::internal
