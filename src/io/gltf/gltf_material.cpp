#include "io/gltf/gltf_material.h"

#include <fmt/format.h>

#include "scene/scene_view.h"

namespace lightproof::internal {
namespace {

constexpr uint8_t kRed = 0;
constexpr uint8_t kGreen = 1;
constexpr uint8_t kBlue = 2;
constexpr uint8_t kAlpha = 3;

Wrap read_wrap(const JsonValue& mode) {
  constexpr int kClampToEdge = 33071;
  constexpr int kMirroredRepeat = 33648;
  const double code = mode.number({}, 0);
  if (code == kClampToEdge) return Wrap::kClamp;
  return code == kMirroredRepeat ? Wrap::kMirror : Wrap::kRepeat;
}

Float2 read_pair(const JsonValue& value, float fallback) {
  if (!value) return {fallback, fallback};
  const std::vector<double> pair = value.numbers(2);
  return {static_cast<float>(pair[0]), static_cast<float>(pair[1])};
}

struct TextureReader {
  GltfDocument& document;
  TextureLibrary& textures;

  TextureBinding operator()(const JsonValue& info, Encoding encoding, uint8_t channel = kRed) const {
    if (!info) return {};
    const JsonValue texture = document.root()["textures"][info["index"]];
    const JsonValue webp = texture["extensions"]["EXT_texture_webp"]["source"];
    if (!webp && !texture["source"]) {
      if (texture["extensions"].keys().empty()) return {};
      texture.fail(
          fmt::format("has its image only through {}, which cannot be decoded. Export it again as PNG, JPEG or WebP; "
                      "`gltf-transform ktxdecompress` converts KTX2",
                      texture["extensions"].keys().front()));
    }
    TextureBinding binding{.texture = textures.request(document.image(webp ? webp : texture["source"]), encoding),
                           .channel = channel,
                           .normal_scale = info["scale"].real({}, 1)};
    if (texture["sampler"]) {
      constexpr int kNearest = 9728;
      const JsonValue sampler = document.root()["samplers"][texture["sampler"]];
      binding.filter = {read_wrap(sampler["wrapS"]), read_wrap(sampler["wrapT"]),
                        sampler["magFilter"].number({}, 0) == kNearest};
    }
    const JsonValue transform = info["extensions"]["KHR_texture_transform"];
    binding.uv_set = (transform["texCoord"] ? transform : info)["texCoord"].integer(0, kMaxUvSets - 1, 0);
    const float angle = transform["rotation"].real({}, 0);
    const Float2 scale = read_pair(transform["scale"], 1);
    binding.u_axis = Float2{std::cos(angle), -std::sin(angle)} * scale.x;
    binding.v_axis = Float2{std::sin(angle), std::cos(angle)} * scale.y;
    binding.offset = read_pair(transform["offset"], 0);
    return binding;
  }
};

// Exporters overshoot the unit interval by rounding, which is no reason to refuse a file.
float unit_factor(const JsonValue& value, double fallback) { return min(value.real(kNotNegative, fallback), 1.0f); }

void read_extensions(const JsonValue& extensions, const TextureReader& texture, Material& material) {
  material.emission *= extensions["KHR_materials_emissive_strength"]["emissiveStrength"].real(kNotNegative, 1);

  const float ior = extensions["KHR_materials_ior"]["ior"].real({0, 1000}, 1.5);
  const JsonValue specular = extensions["KHR_materials_specular"];
  material.ior = max(ior, 1.001f);
  material.dielectric_f0 = specular["specularColorFactor"].color(kNotNegative, Rgb(1)) * square((ior - 1) / (ior + 1));
  material.specular_weight = unit_factor(specular["specularFactor"], 1);
  material[Slot::kSpecular] = texture(specular["specularTexture"], Encoding::kLinear, kAlpha);
  material[Slot::kSpecularColor] = texture(specular["specularColorTexture"], Encoding::kSrgb);

  const JsonValue transmission = extensions["KHR_materials_transmission"];
  material.transmission = unit_factor(transmission["transmissionFactor"], 0);
  material[Slot::kTransmission] = texture(transmission["transmissionTexture"], Encoding::kLinear, kRed);
  const JsonValue volume = extensions["KHR_materials_volume"];
  material.refracts = volume["thicknessFactor"].number(kNotNegative, 0) > 0;
  if (material.refracts && material.transmission > 0 && volume["attenuationDistance"]) {
    const Double3 left =
        max(min(volume["attenuationColor"].vector(kNotNegative, Double3(1)), Double3(1)), Double3(1e-30));
    const double distance_m = volume["attenuationDistance"].number({0, std::numeric_limits<double>::max(), true});
    material.absorption_per_m =
        Rgb(Double3(std::log(1 / left.x), std::log(1 / left.y), std::log(1 / left.z)) / max(distance_m, 1e-9));
  }

  const JsonValue coat = extensions["KHR_materials_clearcoat"];
  material.coat = unit_factor(coat["clearcoatFactor"], 0);
  material.coat_roughness = unit_factor(coat["clearcoatRoughnessFactor"], 0);
  material[Slot::kCoat] = texture(coat["clearcoatTexture"], Encoding::kLinear, kRed);
  material[Slot::kCoatRoughness] = texture(coat["clearcoatRoughnessTexture"], Encoding::kLinear, kGreen);
  material[Slot::kCoatNormal] = texture(coat["clearcoatNormalTexture"], Encoding::kLinear);

  const JsonValue leaf = extensions["KHR_materials_diffuse_transmission"];
  material.subsurface = unit_factor(leaf["diffuseTransmissionFactor"], 0);
  material.subsurface_color = leaf["diffuseTransmissionColorFactor"].color(kUnitInterval, Rgb(1));
  material[Slot::kSubsurface] = texture(leaf["diffuseTransmissionTexture"], Encoding::kLinear, kAlpha);
  material[Slot::kSubsurfaceColor] = texture(leaf["diffuseTransmissionColorTexture"], Encoding::kSrgb);
}

void read_metal_and_roughness(const JsonValue& pbr, const TextureReader& texture, Material& material) {
  material.metallic = unit_factor(pbr["metallicFactor"], 1);
  material.roughness = unit_factor(pbr["roughnessFactor"], 1);
  material[Slot::kRoughness] = texture(pbr["metallicRoughnessTexture"], Encoding::kLinear, kGreen);
  material[Slot::kMetallic] = material[Slot::kRoughness];
  material[Slot::kMetallic].channel = kBlue;
}

void read_specular_and_glossiness(const JsonValue& source, const TextureReader& texture, Material& material) {
  material.is_specular_glossiness = true;
  material.roughness = unit_factor(source["glossinessFactor"], 1);
  material.dielectric_f0 = source["specularFactor"].color(kNotNegative, Rgb(1));
  material[Slot::kSpecularColor] = texture(source["specularGlossinessTexture"], Encoding::kSrgb, kAlpha);
  material[Slot::kRoughness] = material[Slot::kSpecularColor];
}

// An unlit surface shows its base colour in any light, so it emits that and reflects nothing.
void make_unlit(Material& material) {
  material.is_unlit = true;
  material.emission = std::exchange(material.base_color, {});
  material[Slot::kEmission] = std::exchange(material[Slot::kBaseColor], {});
  material.set_specular(0);
}

}  // namespace

Material read_gltf_material(const JsonValue& source, GltfDocument& document, TextureLibrary& textures) {
  const TextureReader texture{document, textures};
  const JsonValue pbr = source["pbrMetallicRoughness"];
  const JsonValue glossy = source["extensions"]["KHR_materials_pbrSpecularGlossiness"];
  const JsonValue factor = glossy ? glossy["diffuseFactor"] : pbr["baseColorFactor"];
  const std::vector<double> color = factor ? factor.numbers(4, kNotNegative) : std::vector<double>(4, 1);
  Material material{.base_color = Rgb(Double3(color[0], color[1], color[2])),
                    .emission = source["emissiveFactor"].color(kNotNegative, {}),
                    .opacity = static_cast<float>(min(color[3], 1.0)),
                    .alpha_cutoff = source["alphaCutoff"].real(kNotNegative, 0.5),
                    .emits_from_both_sides = source["doubleSided"].boolean(false)};
  const std::string alpha_mode = source["alphaMode"].choice({"OPAQUE", "MASK", "BLEND"}, "OPAQUE");
  if (alpha_mode != "OPAQUE") material.alpha_mode = alpha_mode == "MASK" ? AlphaMode::kMask : AlphaMode::kBlend;
  material[Slot::kBaseColor] =
      texture(glossy ? glossy["diffuseTexture"] : pbr["baseColorTexture"], Encoding::kSrgb, kAlpha);
  material[Slot::kOpacity] = material[Slot::kBaseColor];
  if (source["extensions"]["KHR_materials_unlit"]) {
    make_unlit(material);
    return material;
  }

  if (!glossy) read_metal_and_roughness(pbr, texture, material);
  material[Slot::kEmission] = texture(source["emissiveTexture"], Encoding::kSrgb);
  material[Slot::kNormal] = texture(source["normalTexture"], Encoding::kLinear);
  read_extensions(source["extensions"], texture, material);
  if (glossy) read_specular_and_glossiness(glossy, texture, material);
  return material;
}

}  // namespace lightproof::internal
