#include "io/assimp/assimp_file.h"

#include <assimp/DefaultIOSystem.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <fmt/format.h>

#include <span>

#include "core/error.h"
#include "scene/scene_view.h"

namespace lightproof::internal {
namespace {

// Records which files Assimp reads, and serves it the model from memory.
class WatchedFiles final : public Assimp::IOSystem {
 public:
  WatchedFiles(Path model, std::string_view bytes) : model_(std::move(model)), bytes_(bytes) {}

  bool Exists(const char* name) const override { return disk_.Exists(name); }
  char getOsSeparator() const override { return disk_.getOsSeparator(); }
  void Close(Assimp::IOStream* stream) override { disk_.Close(stream); }
  Assimp::IOStream* Open(const char* name, const char* mode) override {
    if (name == model_ && !bytes_.empty()) {
      opened.insert(model_);
      return new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t*>(bytes_.data()), bytes_.size());
    }
    Assimp::IOStream* stream = disk_.Open(name, mode);
    if (stream != nullptr) opened.insert(name);
    return stream;
  }

  std::set<Path> opened;

 private:
  Path model_;
  std::string_view bytes_;
  Assimp::DefaultIOSystem disk_;
};

Float3 to_float3(const aiVector3D& v) { return {v.x, v.y, v.z}; }

bool is_finite(const Float3& v) { return std::isfinite(v.x + v.y + v.z); }

void convert_attributes(const aiMesh& source, Mesh& mesh) {
  mesh.uv_sets.resize(std::min<size_t>(source.GetNumUVChannels(), kMaxUvSets));
  for (unsigned i = 0; i < source.mNumVertices; ++i) {
    mesh.positions.push_back(to_float3(source.mVertices[i]));
    // Assimp marks the normals and tangents that a file lacks with NaN. Zero selects the fallback.
    const auto or_zero = [](const Float3& v) { return is_finite(v) ? v : Float3(); };
    if (source.HasNormals()) mesh.normals.push_back(or_zero(to_float3(source.mNormals[i])));
    if (source.HasNormals() && source.HasTangentsAndBitangents()) {
      const Float3 tangent = or_zero(to_float3(source.mTangents[i]));
      const bool flipped = dot(cross(mesh.normals[i], tangent), to_float3(source.mBitangents[i])) < 0;
      mesh.tangents.push_back({tangent, flipped ? -1.0f : 1.0f});
    }
    if (source.HasVertexColors(0)) {
      const aiColor4D& c = source.mColors[0][i];
      const auto linear = [](float x) { return srgb_to_linear(saturate(x)); };
      mesh.colors.push_back({{linear(c.r), linear(c.g), linear(c.b)}, saturate(c.a)});
    }
    for (unsigned set = 0; set < mesh.uv_sets.size(); ++set) {
      const Float3 uv = source.HasTextureCoords(set) ? to_float3(source.mTextureCoords[set][i]) : Float3();
      if (!is_finite(uv)) throw InputError(fmt::format("vertex {} has texture coordinates that are not finite", i));
      mesh.uv_sets[set].push_back({uv.x, 1 - uv.y});  // Assimp's v runs up the image.
    }
    if (!is_finite(mesh.positions[i])) throw InputError(fmt::format("vertex {} has a position that is not finite", i));
  }
}

}  // namespace

AssimpFile::AssimpFile(const Path& file, const ImportTarget& target, std::string_view bytes)
    : file_(file), scene_(&target.scene) {
  if (!std::filesystem::is_regular_file(file)) throw InputError(file.string() + ": there is no such file");
  auto* files = new WatchedFiles(file, bytes);  // The importer takes ownership.
  importer_.SetIOHandler(files);
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, true);
  for (const char* read_elsewhere :
       {AI_CONFIG_IMPORT_FBX_READ_LIGHTS, AI_CONFIG_IMPORT_FBX_READ_CAMERAS, AI_CONFIG_IMPORT_FBX_READ_TEXTURES})
    importer_.SetPropertyBool(read_elsewhere, false);
  unsigned steps = aiProcess_Triangulate | aiProcess_ValidateDataStructure;
  if (extension_of(file) == ".fbx") steps |= aiProcess_GlobalScale;
  contents_ = importer_.ReadFile(file.string(), steps);
  if (contents_ == nullptr)
    throw InputError(fmt::format("{}: cannot be read: {}", file.string(), importer_.GetErrorString()));
  scene_->files.merge(files->opened);
}

int AssimpFile::mesh(unsigned index) {
  const auto [entry, is_new] = meshes_.try_emplace(index, kNone);
  if (!is_new) return entry->second;
  const aiMesh& source = *contents_->mMeshes[index];
  const auto warn = [&](const char* feature) {
    scene_->warnings.insert(fmt::format("{}: {} are not rendered", file_.filename().string(), feature));
  };
  if (source.HasBones()) warn("skins (meshes keep their rest pose)");
  if (source.mNumAnimMeshes > 0) warn("morph targets");

  Mesh mesh;
  for (const aiFace& face : std::span(source.mFaces, source.mNumFaces)) {
    if (face.mNumIndices == 3) mesh.triangles.push_back({face.mIndices[0], face.mIndices[1], face.mIndices[2]});
  }
  if (mesh.triangles.size() < source.mNumFaces || source.mNumFaces == 0) warn("points and lines");
  if (mesh.triangles.empty()) return kNone;
  try {
    convert_attributes(source, mesh);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: mesh \"{}\": {}", file_.string(), source.mName.C_Str(), error.what()));
  }
  return entry->second = append(scene_->meshes, std::move(mesh));
}

}  // namespace lightproof::internal
