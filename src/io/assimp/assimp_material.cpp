#include "io/assimp/assimp_material.h"

#include <assimp/ObjMaterial.h>
#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "core/error.h"

namespace lightproof::internal {
namespace {

class MaterialReader {
 public:
  MaterialReader(const aiScene& contents, unsigned index, const Path& file, const ImportTarget& target)
      : contents_(contents),
        source_(*contents.mMaterials[index]),
        file_(file),
        target_(target),
        place_(fmt::format("{}: material \"{}\"", file.string(), source_.GetName().C_Str())) {}

  // Assimp's key macros expand to these three arguments.
  float number(const char* key, unsigned type, unsigned index, float fallback) const {
    source_.Get(key, type, index, fallback);
    return checked(fallback, key);
  }

  Rgb color(const char* key, unsigned type, unsigned index, float fallback) const {
    aiColor3D value(fallback);
    source_.Get(key, type, index, value);
    return {checked(value.r, key), checked(value.g, key), checked(value.b, key)};
  }

  bool has(aiTextureType type) const { return source_.GetTextureCount(type) > 0; }

  // Binds the material's texture of this type, and returns whether it has one.
  bool bind(TextureBinding& binding, aiTextureType type, Encoding encoding) const {
    aiString name;
    unsigned uv_set = 0;
    std::array<aiTextureMapMode, 3> modes{};
    if (source_.GetTexture(type, 0, &name, nullptr, &uv_set, nullptr, nullptr, modes.data()) != AI_SUCCESS)
      return false;
    const auto wrap = [](aiTextureMapMode mode) {
      return mode == aiTextureMapMode_Clamp ? Wrap::kClamp : Wrap::kRepeat;
    };
    aiUVTransform t;
    source_.Get(AI_MATKEY_UVTRANSFORM(type, 0), t);
    binding = {.texture = target_.textures.request(locate(name.C_Str()), encoding),
               .filter = {wrap(modes[0]), wrap(modes[1])},
               .uv_set = uv_set < 4 ? static_cast<int>(uv_set) : 0,
               .u_axis = {t.mScaling.x, 0},
               .v_axis = {0, t.mScaling.y},
               .offset = {t.mTranslation.x, 1 - t.mScaling.y - t.mTranslation.y}};
    return true;
  }

 private:
  float checked(float value, const char* key) const {
    if (std::isfinite(value) && value >= 0) return value;
    throw InputError(fmt::format("{}: its {} is {}", place_, std::string_view(key).substr(5), value));
  }

  ImageSource locate(const std::string& name) const {
    const aiTexture* embedded = contents_.GetEmbeddedTexture(name.c_str());
    if (embedded != nullptr && embedded->mHeight == 0) {
      return {fmt::format("{}#{}.{}", file_.string(), name, embedded->achFormatHint),
              {reinterpret_cast<const char*>(embedded->pcData), embedded->mWidth},
              place_};
    }
    // Exporters often write a path on the author's machine, and the image travels beside the model.
    const Path stated = resolve_beside(file_, name);
    const Path beside = file_.parent_path() / stated.filename();
    return {!std::filesystem::exists(stated) && std::filesystem::exists(beside) ? beside : stated, {}, place_};
  }

  const aiScene& contents_;
  const aiMaterial& source_;
  const Path& file_;
  const ImportTarget& target_;
  std::string place_;
};

void read_textures(const MaterialReader& in, Material& material) {
  // A texture replaces its constant colour, as it does in modelling programs.
  if (in.bind(material[Slot::kBaseColor], aiTextureType_DIFFUSE, Encoding::kSrgb)) material.base_color = Rgb(1);
  if (in.bind(material[Slot::kEmission], aiTextureType_EMISSIVE, Encoding::kSrgb) &&
      max_component(material.emission) == 0) {
    material.emission = Rgb(1);
  }
  if (in.bind(material[Slot::kRoughness], aiTextureType_DIFFUSE_ROUGHNESS, Encoding::kLinear)) material.roughness = 1;
  if (in.bind(material[Slot::kMetallic], aiTextureType_METALNESS, Encoding::kLinear)) material.metallic = 1;
  in.bind(material[Slot::kSpecular], aiTextureType_SPECULAR, Encoding::kLinear);
  in.bind(material[Slot::kNormal], aiTextureType_NORMALS, Encoding::kLinear);
  if (in.bind(material[Slot::kOpacity], aiTextureType_OPACITY, Encoding::kLinear)) {
    material[Slot::kOpacity].channel = kAlphaOrGrey;
    material.alpha_mode = AlphaMode::kBlend;
  }
}

// MTL's illumination models 3 and 5 are mirrors, and 6 and 7 refracting glass.
void apply_illumination_model(const MaterialReader& in, const Rgb& specular_color, Material& material) {
  const int model = static_cast<int>(in.number(AI_MATKEY_OBJ_ILLUM, 2));
  const float ior = in.number(AI_MATKEY_REFRACTI, 1);
  if ((model == 3 || model == 5) && max_component(material.base_color) < 0.1f) {
    material.base_color = specular_color;
    material.metallic = 1;
  } else if ((model == 6 || model == 7) && ior > 1) {
    material = {.base_color = Rgb(1), .roughness = 0, .transmission = 1, .ior = ior, .refracts = true};
  }
}

}  // namespace

Material convert_material(const aiScene& contents, unsigned index, const Path& file, const ImportTarget& target) {
  Material material;
  // PLY has no materials: the one that Assimp makes up is white, with a white highlight.
  const bool ply = extension_of(file) == ".ply";
  const bool made_up = ply || contents.mMaterials[index]->GetName() == aiString(AI_DEFAULT_MATERIAL_NAME);
  const MaterialReader in(contents, index, file, target);
  if (made_up) {
    const bool coloured = std::ranges::any_of(
        std::span(contents.mMeshes, contents.mNumMeshes),
        [&](const aiMesh* mesh) { return mesh->mMaterialIndex == index && mesh->HasVertexColors(0); });
    if (coloured) material.base_color = Rgb(1);
    material.set_specular(0);
    read_textures(in, material);
    return material;
  }

  material.base_color = min(in.color(AI_MATKEY_COLOR_DIFFUSE, 0.5f), Rgb(1));
  material.emission = in.color(AI_MATKEY_COLOR_EMISSIVE, 0);
  // A Phong exponent n has about the highlight of alpha^2 = 2 / (n + 2) (Walter et al. 2007).
  const float phong_roughness = sqrt(sqrt(2 / (in.number(AI_MATKEY_SHININESS, 0) + 2)));
  material.roughness = saturate(in.number(AI_MATKEY_ROUGHNESS_FACTOR, phong_roughness));
  material.metallic = saturate(in.number(AI_MATKEY_METALLIC_FACTOR, 0));
  material.coat = saturate(in.number(AI_MATKEY_CLEARCOAT_FACTOR, 0));
  material.coat_roughness = saturate(in.number(AI_MATKEY_CLEARCOAT_ROUGHNESS_FACTOR, 0));
  const Rgb specular_color = min(in.color(AI_MATKEY_COLOR_SPECULAR, 0), Rgb(1));
  material.set_specular(max_component(specular_color));
  material.opacity = saturate(in.number(AI_MATKEY_OPACITY, 1));
  if (material.opacity < 1) material.alpha_mode = AlphaMode::kBlend;
  apply_illumination_model(in, specular_color, material);
  read_textures(in, material);
  if (in.has(aiTextureType_HEIGHT) || in.has(aiTextureType_DISPLACEMENT) || in.has(aiTextureType_SHININESS)) {
    target.scene.warnings.insert(file.filename().string() + ": bump, displacement and shininess maps are not rendered");
  }
  return material;
}

}  // namespace lightproof::internal
