// A TextureLibrary gives each image one index among a scene's textures, and decodes them all in parallel.
#pragma once

#include <map>

#include "io/files.h"
#include "scene/scene.h"

namespace lightproof::internal {

struct ImageSource {
  Path path;             // An embedded image has a unique name here.
  std::string embedded;  // These are the image's bytes, if it has no file of its own.
  std::string used_by;   // Error messages name this user of the image.
};

// An Encoding says how to decode integer texels. Floats are always linear.
enum class Encoding : uint8_t { kSrgb, kLinear };

class TextureLibrary {
 public:
  explicit TextureLibrary(Scene& scene) : scene_(&scene) {}

  // Returns the texture's index. The texture stays empty until load_requested().
  int request(ImageSource source, Encoding encoding);
  // Decodes the textures that the scene's instances use. Call it once they are all placed.
  void load_requested();

  // Loads colours as floats immediately. With `levels`, a mip chain follows, and `levels` receives its length.
  int load_radiance(const Path& path, int* levels = nullptr);

 private:
  struct Request {
    ImageSource source;
    Encoding encoding;
    int texture;
  };

  void drop_unused();
  [[noreturn]] void fail_for_memory();

  Scene* scene_;
  std::map<std::pair<Path, Encoding>, int> requested_;
  std::map<std::pair<Path, bool>, std::pair<int, int>> radiance_;
  std::vector<Request> pending_;
};

}  // namespace lightproof::internal
