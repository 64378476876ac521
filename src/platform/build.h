// This file tells this build of the library from any other. CMake generates the definitions.
#pragma once

namespace lightproof::internal {

// Returns a hash of the sources, the compilers and the libraries' versions. Stored work is reused only if it matches.
const char* build_identity();

}  // namespace lightproof::internal
