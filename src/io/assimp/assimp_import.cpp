#include "io/assimp/assimp_import.h"

#include <fmt/format.h>

#include <span>

#include "core/error.h"
#include "io/assimp/assimp_file.h"
#include "io/assimp/assimp_material.h"

namespace lightproof::internal {
namespace {

Double3 to_double3(const aiVector3D& v) { return {v.x, v.y, v.z}; }

class AssimpImporter {
 public:
  AssimpImporter(const Path& path, const ImportTarget& target) : path_(path), target_(target), file_(path, target) {}

  Model run() {
    const aiScene& contents = file_.contents();
    add_node(*contents.mRootNode, kNone, 0);
    for (const aiLight* light : std::span(contents.mLights, contents.mNumLights)) add_light(*light);
    for (const aiCamera* camera : std::span(contents.mCameras, contents.mNumCameras)) add_camera(*camera);
    if (contents.HasAnimations()) warn("animation is not rendered; keyframes are read from glTF and scene files");
    return std::move(model_);
  }

 private:
  void warn(const std::string& message) const {
    target_.scene.warnings.insert(path_.filename().string() + ": " + message);
  }

  int material(unsigned index) {
    if (!target_.needs_materials) return kNone;
    const auto [entry, is_new] = materials_.try_emplace(index);
    if (is_new)
      entry->second = append(target_.scene.materials, convert_material(file_.contents(), index, path_, target_));
    return entry->second;
  }

  void add_node(const aiNode& source, int parent, int depth) {
    if (depth > kMaxNesting)
      throw InputError(fmt::format("{}: nodes nest deeper than the limit of {}", path_.string(), kMaxNesting));
    const aiMatrix4x4& m = source.mTransformation;
    const int node = append(
        model_.nodes,
        {.parent = parent, .fixed = {{m.a1, m.b1, m.c1}, {m.a2, m.b2, m.c2}, {m.a3, m.b3, m.c3}, {m.a4, m.b4, m.c4}}});
    nodes_by_name_.emplace(source.mName.C_Str(), node);
    for (const unsigned index : std::span(source.mMeshes, source.mNumMeshes)) {
      const int mesh = file_.mesh(index);
      if (mesh != kNone)
        model_.instances.push_back({mesh, material(file_.contents().mMeshes[index]->mMaterialIndex), node});
    }
    for (const aiNode* child : std::span(source.mChildren, source.mNumChildren)) add_node(*child, node, depth + 1);
  }

  // Assimp ties lights and cameras to nodes by name, each with axes of its own.
  int add_viewpoint(const aiString& name, const Double3& direction, const Double3& up) {
    return append(model_.nodes,
                  {.parent = nodes_by_name_.at(name.C_Str()), .rotation = Track::constant(aim(direction, up))});
  }

  void add_light(const aiLight& source) {
    if (source.mType != aiLightSource_POINT && source.mType != aiLightSource_SPOT &&
        source.mType != aiLightSource_DIRECTIONAL) {
      warn(fmt::format("the light \"{}\" is not rendered: only point, spot and directional lights are read",
                       source.mName.C_Str()));
      return;
    }
    warn("FBX lights have no unit; an intensity of 100 is taken as 1 cd, or 1 lux");
    Light light{.intensity = max(Rgb(source.mColorDiffuse.r, source.mColorDiffuse.g, source.mColorDiffuse.b), Rgb())};
    if (source.mType == aiLightSource_DIRECTIONAL) light.shape = LightShape::kDirectional;
    if (source.mType == aiLightSource_SPOT) light.set_cone(source.mAngleInnerCone / 2, source.mAngleOuterCone / 2);
    model_.lights.push_back({source.mName.C_Str(),
                             add_viewpoint(source.mName, to_double3(source.mDirection), to_double3(source.mUp)),
                             light});
  }

  void add_camera(const aiCamera& source) {
    const double aspect = source.mAspect > 0 ? source.mAspect : 16.0 / 9;
    model_.cameras.push_back({.node = add_viewpoint(source.mName, to_double3(source.mLookAt), to_double3(source.mUp)),
                              .fov_y_degrees = degrees(2 * std::atan(std::tan(source.mHorizontalFOV) / aspect)),
                              .aspect = aspect,
                              .name = source.mName.C_Str()});
  }

  Path path_;
  ImportTarget target_;
  AssimpFile file_;
  Model model_;
  std::map<unsigned, int> materials_;
  std::map<std::string, int> nodes_by_name_;
};

}  // namespace

Model import_with_assimp(const Path& file, const ImportTarget& target) { return AssimpImporter(file, target).run(); }

}  // namespace lightproof::internal
