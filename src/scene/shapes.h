// These functions make the built-in meshes. Each mesh is centred on the origin and is one unit across.
#pragma once

#include "scene/scene.h"

namespace lightproof::internal {

Mesh make_plane();  // The plane faces +y, with the top of a texture towards -z.
Mesh make_box();
Mesh make_sphere();
Mesh make_cylinder();  // The cylinder lies along the y axis, and has caps.

}  // namespace lightproof::internal
