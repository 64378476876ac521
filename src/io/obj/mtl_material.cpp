#include "io/obj/mtl_material.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/error.h"
#include "io/assimp/assimp_common.h"
#include "io/obj/mtl_map.h"
#include "io/obj/obj_statements.h"

namespace lightproof::internal {
namespace {

class MtlConverter {
 public:
  MtlConverter(const MtlDefinition& source, const Path& model, const ImportTarget& target)
      : source_(source), model_(model), target_(target) {}

  Material run() {
    material_.base_color = min(color("kd", 0.6f), Rgb(1));
    material_.emission = color("ke", 0);
    material_.roughness = saturate(number({"pr", "roughness"}, roughness_of_phong_exponent(number({"ns"}, 0))));
    material_.metallic = saturate(number({"pm", "metallic"}, 0));
    material_.coat = saturate(number({"pc"}, 0));
    material_.coat_roughness = saturate(number({"pcr"}, 0));
    const Rgb specular = min(color("ks", 0), Rgb(1));
    material_.set_specular(max_component(specular));
    material_.opacity = saturate(opacity());
    if (material_.opacity < 1) material_.alpha_mode = AlphaMode::kBlend;
    apply_illumination_model(specular);
    bind_maps();
    if (find({"bump", "map_bump", "disp", "map_disp", "map_ns"}) != nullptr)
      warn_of_model(model_, target_, "bump, displacement and shininess maps are not rendered");
    if (find({"decal", "map_tr"}) != nullptr && material_[Slot::kOpacity].texture == kNone)
      warn_of_model(model_, target_, "decal and map_Tr are not rendered; give the opacity as map_d");
    return material_;
  }

 private:
  using Statement = MtlDefinition::Statement;
  using Keywords = std::initializer_list<std::string_view>;

  // The last statement wins. One with nothing after its keyword says nothing.
  const Statement* find(Keywords keywords) const {
    for (const Statement& statement : std::views::reverse(source_.statements)) {
      if (!statement.rest.empty() && std::ranges::find(keywords, statement.keyword) != keywords.end())
        return &statement;
    }
    return nullptr;
  }

  std::string place(const Statement& statement) const {
    return fmt::format("{}: line {}: material \"{}\"", source_.file->string(), statement.line, source_.name);
  }

  [[noreturn]] void fail(const Statement& statement, const std::string& cause) const {
    throw InputError(
        fmt::format("{}: \"{} {}\": {}", place(statement), statement.keyword, statement.rest.substr(0, 80), cause));
  }

  void warn(const std::string& message) const {
    warn_of_model(*source_.file, target_, fmt::format("material \"{}\": {}", source_.name, message));
  }

  // Returns the numbers of a statement. `form` receives the word before them, if there is one.
  std::vector<float> numbers(const Statement& statement, std::string& form) const {
    std::string_view rest = std::string_view(statement.rest).substr(0, statement.rest.find('#'));
    std::vector<float> values;
    for (std::string_view word = take_model_word(rest); !word.empty(); word = take_model_word(rest)) {
      if (word.ends_with(',') || word.ends_with(';')) word.remove_suffix(1);
      const std::optional<float> value = parse_model_float(word);
      if (!value && values.empty() && form.empty()) {
        form = OIIO::Strutil::lower(word);
        if (form == "spectral") return {};
        if (form == "xyz" || form == "-halo") continue;
      }
      if (!value || *value < 0) fail(statement, fmt::format("{} is not a number from 0 to 10^15", word.substr(0, 80)));
      values.push_back(*value);
    }
    return values;
  }

  float number(Keywords keywords, float fallback) const {
    const Statement* statement = find(keywords);
    if (statement == nullptr) return fallback;
    std::string form;
    const std::vector<float> values = numbers(*statement, form);
    if (values.empty()) fail(*statement, "it needs a number");
    if (form == "-halo") warn("its halo is not rendered, so it has its least opacity at every angle");
    return values[0];
  }

  Rgb color(std::string_view keyword, float fallback) const {
    const Statement* statement = find({keyword});
    if (statement == nullptr) return Rgb(fallback);
    std::string form;
    const std::vector<float> v = numbers(*statement, form);
    if (form == "spectral") {
      warn("spectral curves are not read; give its colours as RGB");
      return Rgb(fallback);
    }
    if (v.empty() || v.size() == 2) fail(*statement, "a colour needs one number or three");
    const Rgb stated = v.size() == 1 ? Rgb(v[0]) : Rgb(v[0], v[1], v[2]);
    if (form != "xyz") return stated;
    return max(
        Rgb(dot(stated, {3.2404542f, -1.5371385f, -0.4985314f}), dot(stated, {-0.9692660f, 1.8760108f, 0.0415560f}),
            dot(stated, {0.0556434f, -0.2040259f, 1.0572252f})),
        Rgb());
  }

  // Exporters disagree on which way Tr runs, so d wins wherever it stands.
  float opacity() const {
    if (find({"d"}) != nullptr) return number({"d"}, 1);
    const float transparency = number({"tr"}, 0);
    if (transparency >= 1) warn("\"Tr 1\" makes it invisible; add \"d 1\" if it is meant to be opaque");
    return 1 - transparency;
  }

  // Illumination models 3 and 5 are mirrors, and 6 and 7 refracting glass.
  void apply_illumination_model(const Rgb& specular) {
    const float model = number({"illum"}, 2);
    if ((model == 3 || model == 5) && max_component(material_.base_color) < 0.1f) {
      material_.base_color = specular;
      material_.metallic = 1;
    } else if ((model == 6 || model == 7) && number({"ni"}, 1) > 1) {
      material_ = {.base_color = Rgb(1), .roughness = 0, .transmission = 1, .ior = number({"ni"}, 1), .refracts = true};
    }
  }

  Path locate(std::string_view image) const {
    for (const std::string_view name : {image, without_obj_comment(image)}) {
      for (const Path& neighbour : {*source_.file, model_}) {
        if (Path found = find_beside(neighbour, name); !found.empty()) return found;
      }
    }
    return resolve_beside(*source_.file, std::string(without_obj_comment(image)));
  }

  // Binds a map if the material has it, and returns its gain.
  std::optional<float> bind(Slot slot, Keywords keywords, Encoding encoding) {
    const Statement* statement = find(keywords);
    if (statement == nullptr) return {};
    MtlMap map;
    try {
      map = parse_mtl_map(statement->rest);
    } catch (const InputError& error) {
      fail(*statement, error.what());
    }
    if (bare_name(map.image).empty()) return {};
    if (map.base != 0) warn("the base of its option -mm is not added to the map");
    TextureBinding& binding = material_[slot];
    binding = bind_upright(target_.textures.request({locate(map.image), {}, place(*statement)}, encoding), map.scale,
                           map.offset);
    if (map.clamps) binding.filter = {Wrap::kClamp, Wrap::kClamp};
    if (slot == Slot::kNormal) binding.normal_scale = map.bump_multiplier;
    if (encoding == Encoding::kLinear)
      binding.channel = map.channel.value_or(slot == Slot::kOpacity ? kAlphaOrGrey : 0);
    return map.gain;
  }

  // A map replaces its constant, as it does in modelling programs.
  void bind_maps() {
    if (const auto gain = bind(Slot::kBaseColor, {"map_kd"}, Encoding::kSrgb)) material_.base_color = Rgb(*gain);
    if (const auto gain = bind(Slot::kEmission, {"map_ke", "map_emissive"}, Encoding::kSrgb))
      material_.emission = (max_component(material_.emission) == 0 ? Rgb(1) : material_.emission) * *gain;
    if (const auto gain = bind(Slot::kRoughness, {"map_pr"}, Encoding::kLinear)) material_.roughness = saturate(*gain);
    if (const auto gain = bind(Slot::kMetallic, {"map_pm"}, Encoding::kLinear)) material_.metallic = saturate(*gain);
    if (const auto gain = bind(Slot::kSpecular, {"map_ks"}, Encoding::kLinear))
      material_.specular_weight = saturate(material_.specular_weight * *gain);
    bind(Slot::kNormal, {"norm", "map_kn"}, Encoding::kLinear);
    if (const auto gain = bind(Slot::kOpacity, {"map_d"}, Encoding::kLinear)) {
      material_.opacity = saturate(material_.opacity * *gain);
      material_.alpha_mode = AlphaMode::kBlend;
    }
  }

  const MtlDefinition& source_;
  const Path& model_;
  const ImportTarget& target_;
  Material material_;
};

}  // namespace

Material convert_mtl_material(const MtlDefinition& definition, const Path& model, const ImportTarget& target) {
  return MtlConverter(definition, model, target).run();
}

}  // namespace lightproof::internal
