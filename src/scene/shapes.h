// Built-in meshes. Each is centred on the origin and one unit across.
#pragma once

#include "scene/scene.h"

namespace lightproof::internal {

Mesh make_plane();  // faces +y; the top of a texture is towards -z
Mesh make_box();
Mesh make_sphere();
Mesh make_cylinder();  // about the y axis, with caps

}  // namespace lightproof::internal
