#include "io/fbx/fbx_texture.h"

#include <fmt/format.h>

#include "io/assimp/assimp_common.h"
#include "scene/scene_view.h"

namespace lightproof::internal {
namespace {

// Returns a texture's file names, with the likeliest first. Only the Video has them in some files.
std::vector<std::string> fbx_image_names(const FbxObject& texture) {
  std::vector<const FbxObject*> holders = texture.sources_of("Video");
  holders.insert(holders.begin(), &texture);
  std::vector<std::string> names;
  for (const FbxObject* holder : holders) {
    for (const char* key : {"RelativeFilename", "FileName", "Filename"}) {
      if (const std::string_view name = bare_name((*holder->record)[key].text()); !name.empty())
        names.emplace_back(name);
    }
  }
  return names;
}

ImageSource locate_fbx_image(const FbxDocument& document, const FbxObject& texture, const std::string& user) {
  const std::vector<std::string> names = fbx_image_names(texture);
  for (const FbxObject* video : texture.sources_of("Video")) {
    if (std::string bytes = document.embedded_image(*video); !bytes.empty())
      return {fmt::format("{}#{}", document.file().string(), names.front()), std::move(bytes), user};
  }
  for (const std::string& name : names) {
    if (Path found = find_beside(document.file(), name); !found.empty()) return {std::move(found), {}, user};
  }
  return {resolve_beside(document.file(), names.front()), {}, user};
}

int fbx_uv_set(const FbxObject& texture, const FbxObject* geometry) {
  if (geometry == nullptr || texture.text("UVSet").empty()) return 0;
  for (const FbxRecord& layer : geometry->record->children) {
    if (layer.name != "LayerElementUV" || layer["Name"].text() != texture.text("UVSet") || layer.values.empty())
      continue;
    const double index = layer.values[0].number();
    return index >= 0 && index < kMaxUvSets ? static_cast<int>(index) : 0;
  }
  return 0;
}

}  // namespace

const FbxObject* find_fbx_texture(const FbxDocument& document, const FbxObject& material,
                                  std::initializer_list<std::string_view> properties) {
  for (const std::string_view property : properties) {
    std::vector<const FbxObject*> textures = material.sources_of("Texture", property);
    for (const FbxObject* layered : material.sources_of("LayeredTexture", property)) {
      for (const FbxObject* layer : layered->sources_of("Texture")) textures.push_back(layer);
    }
    if (textures.size() > 1) document.warn("only the first layer of a layered texture is rendered");
    for (const FbxObject* texture : textures) {
      if (!fbx_image_names(*texture).empty()) return texture;
      document.warn(fmt::format("the texture \"{}\" names no image, so it is not rendered", texture->name));
    }
  }
  return nullptr;
}

TextureBinding bind_fbx_texture(const FbxDocument& document, const FbxObject& material, const FbxObject& texture,
                                const FbxObject* geometry, Encoding encoding) {
  const auto older_pair = [&](const char* key, float fallback) {
    const std::vector<double> v = (*texture.record)[key].numbers();
    const bool is_sound = v.size() == 2 && max(abs(v[0]), abs(v[1])) <= kLargestModelNumber;
    return is_sound ? Float3(Double3(v[0], v[1], 0)) : Float3(fallback);
  };
  Float3 scale = texture.color("Scaling", older_pair("ModelUVScaling", 1));
  const Float3 offset = texture.color("Translation", older_pair("ModelUVTranslation", 0));
  // Blender writes the inverse of its scale.
  if (document.is_from_blender() && min(abs(scale.x), abs(scale.y)) > 1e-15f) scale = {1 / scale.x, 1 / scale.y, 1};
  if (length(texture.vector("Rotation", {})) > 0 || texture.flag("UVSwap", false))
    document.warn("the rotation of a texture is not rendered");

  const std::string user = fmt::format("{}: material \"{}\"", document.file().string(), material.name);
  const int index = document.target().textures.request(locate_fbx_image(document, texture, user), encoding);
  TextureBinding binding = bind_upright(index, {scale.x, scale.y}, {offset.x, offset.y});
  const auto wrap = [&](const char* property) { return texture.flag(property, false) ? Wrap::kClamp : Wrap::kRepeat; };
  binding.filter = {wrap("WrapModeU"), wrap("WrapModeV")};
  binding.uv_set = fbx_uv_set(texture, geometry);
  return binding;
}

}  // namespace lightproof::internal
