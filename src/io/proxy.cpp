#include "io/proxy.h"

#include <meshoptimizer.h>

namespace lightproof::internal {
namespace {

Mesh simplify(const Mesh& mesh, double triangle_share) {
  constexpr size_t kFewestTriangles = 12;
  const size_t index_count = 3 * mesh.triangles.size();
  const size_t wanted =
      std::max(static_cast<size_t>(triangle_share * static_cast<double>(mesh.triangles.size())), kFewestTriangles);
  if (wanted >= mesh.triangles.size()) return mesh;
  // Vertices that differ only in their normals or UVs would otherwise pin every seam in place.
  Mesh proxy = mesh;
  for (Float3& position : proxy.positions) position += Float3();  // Welding compares bits, and this turns -0 into 0.
  std::vector<Triangle> welded(mesh.triangles.size());
  meshopt_generateShadowIndexBuffer(welded[0].data(), mesh.triangles[0].data(), index_count, proxy.positions.data(),
                                    mesh.positions.size(), sizeof(Float3), sizeof(Float3));
  // Triangles without area would pin their corners too.
  std::erase_if(welded, [](const Triangle& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
  if (welded.size() <= wanted) return mesh;
  uint32_t* const indices = proxy.triangles[0].data();
  const float* const positions = &proxy.positions[0].x;
  size_t kept = meshopt_simplify(indices, welded[0].data(), 3 * welded.size(), positions, mesh.positions.size(),
                                 sizeof(Float3), 3 * wanted, 1);
  // Collapsing edges stalls at tight fans and loose pieces. Clustering vertices does not.
  if (kept > 3 * wanted)
    kept =
        meshopt_simplifySloppy(indices, indices, kept, positions, mesh.positions.size(), sizeof(Float3), 3 * wanted, 1);
  proxy.triangles.resize(kept / 3);
  return proxy.triangles.empty() ? mesh : proxy;
}

}  // namespace

Model simplify_model(const Model& model, double triangle_share, Scene& scene) {
  Model proxy = model;
  std::map<int, int> simplified;
  for (Instance& instance : proxy.instances) {
    const auto [entry, is_new] = simplified.try_emplace(instance.mesh);
    if (is_new) entry->second = append(scene.meshes, simplify(scene.meshes[instance.mesh], triangle_share));
    instance.mesh = entry->second;
  }
  return proxy;
}

}  // namespace lightproof::internal
