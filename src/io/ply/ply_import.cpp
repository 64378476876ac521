#include "io/ply/ply_import.h"

#include "io/assimp/assimp_common.h"
#include "io/assimp/assimp_file.h"
#include "io/ply/ply_corners.h"

namespace lightproof::internal {

Model import_ply(const Path& file, const ImportTarget& target) {
  PlyFile source(file);

  const bool rewrites = needs_own_corners(source);
  source.read_rows(rewrites);
  const std::string rewritten = rewrites ? with_own_corners(source) : "";
  AssimpFile meshes(file, target, rewrites ? rewritten : source.bytes());
  const int mesh = meshes.contents().HasMeshes() ? meshes.mesh(0) : kNone;
  if (mesh == kNone) return {};

  Model model;
  model.instances.push_back({mesh, kNone, append_named_node(model, {}, file.stem().string())});
  if (!target.needs_materials) return model;
  Material material = plain_material(target.scene.meshes[mesh]);
  if (const std::string& name = source.texture_name(); !name.empty()) {
    const Path found = find_beside(file, name);
    const ImageSource image{found.empty() ? resolve_beside(file, name) : found, {}, file.string()};
    material.base_color = Rgb(1);
    material[Slot::kBaseColor] = bind_upright(target.textures.request(image, Encoding::kSrgb));
  }
  model.instances[0].material = append(target.scene.materials, material);
  return model;
}

}  // namespace lightproof::internal
