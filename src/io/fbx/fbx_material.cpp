#include "io/fbx/fbx_material.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include "io/assimp/assimp_common.h"
#include "io/fbx/fbx_animation.h"
#include "io/fbx/fbx_texture.h"

namespace lightproof::internal {
namespace {

// Maya and 3ds Max write their physical materials as properties of their own, beside a rough Phong likeness.
class FbxMaterialConverter {
 public:
  FbxMaterialConverter(const FbxDocument& document, const FbxObject& source, const FbxObject* geometry)
      : document_(document), source_(source), geometry_(geometry) {}

  Material run() {
    warn_of_fbx_animation(document_, source_,
                          {"DiffuseColor", "DiffuseFactor", "EmissiveColor", "EmissiveFactor", "TransparencyFactor"});
    read_colors();
    read_highlight();
    read_physical_finish();
    bind(Slot::kSpecular, {"Maya|SpecularTexture", "3dsMax|main|specular_map", "SpecularFactor", "SpecularColor"});
    if (bind(Slot::kNormal, {"NormalMap", "Maya|NormalTexture", "Maya|TEX_normal_map", "3dsMax|main|norm_map"}) &&
        document_.has_principled_materials())
      material_[Slot::kNormal].normal_scale = number({"BumpFactor"}, 1);
    read_opacity();
    const bool has_shininess_map =
        !document_.has_principled_materials() && has_texture({"ShininessExponent", "3dsMax|main|glossiness_map"});
    if (has_shininess_map ||
        has_texture({"Bump", "DisplacementColor", "Maya|normalCamera", "3dsMax|Parameters|bump_map"}))
      document_.warn("bump, displacement and shininess maps are not rendered");
    return material_;
  }

 private:
  using Names = std::initializer_list<std::string_view>;

  // Returns the first of these properties that the material has.
  Rgb color(Names names, const Rgb& fallback) const {
    for (const std::string_view name : names) {
      if (!source_.has(name)) continue;
      const Rgb value = source_.color(name, {});
      if (min_component(value) < 0) source_.fail(fmt::format("its {} is {}", name, min_component(value)));
      return value;
    }
    return fallback;
  }
  float number(Names names, float fallback) const { return color(names, Rgb(fallback)).x; }

  bool has_texture(Names names) const { return find_fbx_texture(document_, source_, names) != nullptr; }

  bool bind(Slot slot, Names names, Encoding encoding = Encoding::kLinear) {
    const FbxObject* texture = find_fbx_texture(document_, source_, names);
    if (texture != nullptr) material_[slot] = bind_fbx_texture(document_, source_, *texture, geometry_, encoding);
    return texture != nullptr;
  }

  // A texture replaces its colour, and the factor multiplies either.
  void read_colors() {
    Rgb base = color({"Maya|baseColor", "Maya|base_color", "3dsMax|Parameters|base_color", "3dsMax|main|basecolor",
                      "DiffuseColor", "Diffuse"},
                     Rgb(0.5f));
    if (bind(Slot::kBaseColor,
             {"Maya|baseColor", "Maya|TEX_color_map", "Maya|DiffuseTexture", "3dsMax|Parameters|base_color_map",
              "3dsMax|main|base_color_map", "DiffuseColor"},
             Encoding::kSrgb))
      base = Rgb(1);
    material_.base_color =
        min(base * number({"Maya|base", "3dsMax|Parameters|base_weight", "DiffuseFactor"}, 1), Rgb(1));

    Rgb glow = color({"Maya|emissionColor", "Maya|emissive", "EmissiveColor"}, {});
    float strength = number({"Maya|emission", "Maya|emissive_intensity", "EmissiveFactor"}, 1);
    if (bind(Slot::kEmission,
             {"Maya|emissionColor", "Maya|TEX_emissive_map", "3dsMax|Parameters|emit_color_map",
              "3dsMax|main|emit_color_map", "EmissiveColor"},
             Encoding::kSrgb)) {
      glow = Rgb(1);
    } else if (bind(Slot::kEmission, {"EmissiveFactor"}, Encoding::kSrgb)) {
      strength = 1;
      if (max_component(glow) == 0) glow = Rgb(1);
    }
    material_.emission = min(glow * strength, Rgb(static_cast<float>(kLargestModelNumber)));
  }

  void read_highlight() {
    if (document_.has_principled_materials()) {
      // These undo the exporter's own mapping of the Principled BSDF.
      material_.roughness = saturate(1 - sqrt(number({"ShininessExponent", "Shininess"}, 20)) / 10);
      material_.metallic = saturate(number({"ReflectionFactor"}, 0));
      material_.set_specular(saturate(2 * number({"SpecularFactor"}, 0.25f)));
      if (bind(Slot::kRoughness, {"ShininessExponent"})) material_.roughness = 1;
      return;
    }
    // A Lambert material has no highlight, though it may share a template with materials that do.
    const bool is_matte = OIIO::Strutil::iequals((*source_.record)["ShadingModel"].text(), "lambert") &&
                          !source_.has_own("SpecularColor");
    material_.roughness = is_matte ? 1 : roughness_of_phong_exponent(number({"ShininessExponent", "Shininess"}, 0));
    material_.set_specular(
        is_matte ? 0 : saturate(max_component(color({"SpecularColor"}, {})) * number({"SpecularFactor"}, 1)));
  }

  void read_physical_finish() {
    const float stated = number({"Maya|specularRoughness", "Maya|roughness", "3dsMax|Parameters|roughness",
                                 "3dsMax|main|roughness", "3dsMax|main|glossiness"},
                                -1);
    const bool is_glossiness =
        source_.flag("3dsMax|Parameters|roughness_inv", false) || source_.number("3dsMax|main|useGlossiness", 2) == 1;
    if (stated >= 0) {
      material_.roughness = saturate(is_glossiness ? 1 - stated : stated);
      material_.set_specular(0.5f * saturate(number({"Maya|specular", "3dsMax|Parameters|reflectivity"}, 1)));
    }
    material_.metallic =
        saturate(number({"Maya|metalness", "Maya|metallic", "3dsMax|Parameters|metalness", "3dsMax|main|metalness"},
                        material_.metallic));
    const Names roughness_maps{"Maya|specularRoughness", "Maya|TEX_roughness_map", "3dsMax|Parameters|roughness_map",
                               "3dsMax|main|roughness_map"};
    if (is_glossiness && has_texture(roughness_maps))
      document_.warn("bump, displacement and shininess maps are not rendered");
    if (!is_glossiness && bind(Slot::kRoughness, roughness_maps)) material_.roughness = 1;
    if (bind(Slot::kMetallic, {"Maya|metalness", "Maya|TEX_metallic_map", "3dsMax|Parameters|metalness_map",
                               "3dsMax|main|metalness_map", "ReflectionFactor"}))
      material_.metallic = 1;
  }

  // Exporters disagree on the colour and the factor of transparency, but most add the plain Opacity too.
  void read_opacity() {
    const bool has_either = source_.has("TransparentColor") || source_.has("TransparencyFactor");
    const Rgb clear = has_either ? color({"TransparentColor"}, Rgb(1)) * number({"TransparencyFactor"}, 1) : Rgb();
    material_.opacity =
        saturate(source_.has_own("Opacity") ? number({"Opacity"}, 1) : 1 - (clear.x + clear.y + clear.z) / 3);
    if (bind(Slot::kOpacity, {"3dsMax|main|opacity_map", "3dsMax|Parameters|cutout_map", "Maya|FalloffTexture",
                              "TransparencyFactor", "TransparentColor"})) {
      material_[Slot::kOpacity].channel = kAlphaOrGrey;
      material_.opacity = 1;
      material_.alpha_mode = AlphaMode::kBlend;
    }
    if (material_.opacity < 1) material_.alpha_mode = AlphaMode::kBlend;
  }

  const FbxDocument& document_;
  const FbxObject& source_;
  const FbxObject* geometry_;
  Material material_;
};

}  // namespace

Material convert_fbx_material(const FbxDocument& document, const FbxObject& source, const FbxObject* geometry) {
  return FbxMaterialConverter(document, source, geometry).run();
}

}  // namespace lightproof::internal
