// An ObjOutline splits an OBJ file into its geometry, which Assimp reads, and its names, which Assimp would misread.
#pragma once

#include <vector>

#include "io/files.h"

namespace lightproof::internal {

struct ObjOutline {
  // A part is a run of faces with one object and one material.
  struct Part {
    size_t object = 0;
    std::string material;  // This is empty if the file names none.
  };

  std::string geometry;  // This is an OBJ file with a group for each part, whose name is the part's index.
  std::vector<Part> parts;
  std::vector<std::string> objects;    // These are the names of the objects and groups.
  std::vector<std::string> libraries;  // Each is the text of one mtllib statement.
  bool has_free_forms = false;
};

ObjOutline outline_obj(const Path& file);

}  // namespace lightproof::internal
