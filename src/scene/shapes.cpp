#include "scene/shapes.h"

namespace lightproof::internal {
namespace {

constexpr int kSegments = 64;

struct Vertex {
  Float3 position, normal;
};

// Adds a grid of the vertices `vertex_at(uv)`. Seen from the front, u runs to the right and v downwards.
template <class VertexAt>
void add_patch(Mesh& mesh, Int2 cells, VertexAt vertex_at) {
  mesh.uv_sets.resize(1);
  const auto stride = static_cast<uint32_t>(cells.x + 1);
  for (int y = 0; y <= cells.y; ++y) {
    for (int x = 0; x <= cells.x; ++x) {
      const Float2 uv{static_cast<float>(x) / static_cast<float>(cells.x),
                      static_cast<float>(y) / static_cast<float>(cells.y)};
      const Vertex vertex = vertex_at(uv);
      const auto index = static_cast<uint32_t>(append(mesh.positions, vertex.position));
      mesh.normals.push_back(vertex.normal);
      mesh.uv_sets[0].push_back(uv);
      if (x == 0 || y == 0) continue;
      mesh.triangles.push_back({index - stride - 1, index - 1, index});
      mesh.triangles.push_back({index - stride - 1, index, index - stride});
    }
  }
}

void add_square(Mesh& mesh, const Float3& centre, const Float3& right, const Float3& up) {
  add_patch(mesh, {1, 1},
            [&](Float2 uv) { return Vertex{centre + right * (uv.x - 0.5f) + up * (0.5f - uv.y), cross(right, up)}; });
}

// Returns a direction around the y axis. It has the same bits at 0 and 1 turns, so that seams close.
Float3 around_y(float turns) {
  const SinCos<float> angle = sin_cos_turns(fraction(turns));
  return {-angle.sin, 0, -angle.cos};
}

}  // namespace

Mesh make_plane() {
  Mesh mesh;
  add_square(mesh, {}, {1, 0, 0}, {0, 0, -1});
  return mesh;
}

Mesh make_box() {
  Mesh mesh;
  for (const float sign : {1.0f, -1.0f}) {
    add_square(mesh, {0.5f * sign, 0, 0}, {0, 0, -sign}, {0, 1, 0});
    add_square(mesh, {0, 0.5f * sign, 0}, {1, 0, 0}, {0, 0, -sign});
    add_square(mesh, {0, 0, 0.5f * sign}, {sign, 0, 0}, {0, 1, 0});
  }
  return mesh;
}

Mesh make_sphere() {
  Mesh mesh;
  add_patch(mesh, {kSegments, kSegments / 2}, [](Float2 uv) {
    const SinCos<float> polar = sin_cos_turns(0.5f * uv.y);
    const Float3 normal = around_y(uv.x) * polar.sin + Float3(0, polar.cos, 0);
    return Vertex{normal * 0.5f, normal};
  });
  return mesh;
}

Mesh make_cylinder() {
  Mesh mesh;
  const Float3 up(0, 1, 0);
  add_patch(mesh, {kSegments, 1}, [&](Float2 uv) { return Vertex{(around_y(uv.x) * uv.y + up) * 0.5f, up}; });
  add_patch(mesh, {kSegments, 1},
            [&](Float2 uv) { return Vertex{around_y(uv.x) * 0.5f + up * (0.5f - uv.y), around_y(uv.x)}; });
  add_patch(mesh, {kSegments, 1}, [&](Float2 uv) { return Vertex{(around_y(uv.x) * (1 - uv.y) - up) * 0.5f, -up}; });
  return mesh;
}

}  // namespace lightproof::internal
