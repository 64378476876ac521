#include "io/obj/obj_import.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "core/error.h"
#include "io/assimp/assimp_common.h"
#include "io/assimp/assimp_file.h"
#include "io/obj/mtl_material.h"
#include "io/obj/obj_outline.h"

namespace lightproof::internal {
namespace {

class ObjImporter {
 public:
  ObjImporter(const Path& path, const ImportTarget& target)
      : path_(path),
        target_(target),
        outline_(outline_obj(path)),
        library_(path, target.needs_materials ? outline_.libraries : std::vector<std::string>(), target) {}

  Model run() {
    if (outline_.has_free_forms) warn_of_model(path_, target_, "free-form curves and surfaces are not rendered");
    AssimpFile file(path_, target_, outline_.geometry);
    const std::vector<std::vector<Piece>> objects = pieces_by_object(*file.contents().mRootNode);
    Model model;
    for (size_t i = 0; i < objects.size(); ++i) {
      if (objects[i].empty()) continue;
      const int node = append_named_node(model, {}, outline_.objects[i]);
      for (const Piece& piece : objects[i]) {
        const int mesh = file.mesh(piece.mesh);
        if (mesh != kNone) model.instances.push_back({mesh, material(piece.part->material, mesh), node});
      }
    }
    report_missing_materials();
    return model;
  }

 private:
  struct Piece {
    unsigned mesh;  // This is Assimp's index.
    const ObjOutline::Part* part;
  };

  std::vector<std::vector<Piece>> pieces_by_object(const aiNode& root) const {
    std::vector<std::vector<Piece>> objects(outline_.objects.size());
    for (const aiNode* group : std::span(root.mChildren, root.mNumChildren)) {
      size_t index = outline_.parts.size();
      std::from_chars(group->mName.C_Str(), group->mName.C_Str() + group->mName.length, index);
      if (index >= outline_.parts.size()) throw InputError(path_.string() + ": cannot be read: its faces are damaged");
      const ObjOutline::Part& part = outline_.parts[index];
      for (const unsigned mesh : std::span(group->mMeshes, group->mNumMeshes))
        objects[part.object].push_back({mesh, &part});
    }
    return objects;
  }

  int material(const std::string& name, int mesh) {
    if (!target_.needs_materials) return kNone;
    // Scanners write a library with one material, and never select it.
    const MtlDefinition* definition = name.empty() ? library_.only() : library_.find(name);
    if (definition == nullptr && !name.empty())
      definition = &undefined_.try_emplace(name, MtlDefinition{&path_, name}).first->second;
    const auto [entry, is_new] = materials_.try_emplace(definition);
    if (is_new) {
      entry->second =
          append(target_.scene.materials, definition == nullptr ? plain_material(target_.scene.meshes[mesh])
                                                                : convert_mtl_material(*definition, path_, target_));
    }
    return entry->second;
  }

  void report_missing_materials() const {
    for (const std::string& library : library_.missing()) {
      const std::string message = fmt::format("its material library {} is missing", library);
      if (!undefined_.empty() || materials_.contains(nullptr)) {
        throw InputError(fmt::format("{}: {}. Restore it, or give the object a \"material\" in a scene file.",
                                     path_.string(), message));
      }
      warn_of_model(path_, target_, message);
    }
    constexpr size_t kMostNamed = 5;
    std::vector<std::string> names;
    for (const auto& [name, definition] : undefined_) {
      if (names.size() < kMostNamed) names.push_back(fmt::format("\"{}\"", name));
    }
    if (names.empty()) return;
    if (undefined_.size() > kMostNamed) names.push_back(fmt::format("and {} more", undefined_.size() - kMostNamed));
    warn_of_model(
        path_, target_,
        fmt::format("these materials are not defined in any library, so they are grey: {}", fmt::join(names, ", ")));
  }

  Path path_;
  ImportTarget target_;
  ObjOutline outline_;
  MtlLibrary library_;
  std::map<std::string, MtlDefinition> undefined_;
  std::map<const MtlDefinition*, int> materials_;
};

}  // namespace

Model import_obj(const Path& file, const ImportTarget& target) { return ObjImporter(file, target).run(); }

}  // namespace lightproof::internal
