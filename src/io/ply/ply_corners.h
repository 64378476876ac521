// Assimp reads colours and texture coordinates only from a PLY file's vertices. This file moves a face's own there.
#pragma once

#include "io/ply/ply_file.h"

namespace lightproof::internal {

// Returns whether the header shows something that Assimp would drop or misread.
bool needs_own_corners(const PlyFile& file);

// Returns a PLY file of the same faces, with a vertex for each corner. The rows of `file` must have been read.
std::string with_own_corners(const PlyFile& file);

}  // namespace lightproof::internal
