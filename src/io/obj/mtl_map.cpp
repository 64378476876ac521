#include "io/obj/mtl_map.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include "core/error.h"
#include "io/assimp/assimp_common.h"

namespace lightproof::internal {
namespace {

// Takes from one to `values.size()` numbers. The others keep their defaults.
std::vector<float> take_mtl_numbers(const std::string& option, std::string_view& text, std::vector<float> values) {
  for (size_t i = 0; i < values.size(); ++i) {
    std::string_view rest = text;
    const std::optional<float> number = parse_model_float(take_model_word(rest));
    if (!number && i == 0) throw InputError(fmt::format("its option {} needs a number", option));
    if (!number) break;
    values[i] = *number;
    text = rest;
  }
  return values;
}

// Returns false if `option` is not one, and so belongs to the image's name.
bool take_mtl_option(const std::string& option, std::string_view& text, MtlMap& map) {
  static const std::set<std::string> ignored{"-blendu", "-blendv", "-boost", "-cc", "-texres", "-type", "-colorspace"};
  if (option == "-o" || option == "-s" || option == "-t") {
    const std::vector<float> v = take_mtl_numbers(option, text, std::vector<float>(3, option == "-s" ? 1 : 0));
    if (option != "-t") (option == "-s" ? map.scale : map.offset) = Float2{v[0], v[1]};
  } else if (option == "-mm") {
    const std::vector<float> v = take_mtl_numbers(option, text, {0, 1});
    map.base = v[0];
    map.gain = max(v[1], 0.0f);
  } else if (option == "-bm") {
    map.bump_multiplier = take_mtl_numbers(option, text, {1})[0];
  } else if (option == "-clamp") {
    const std::string value = OIIO::Strutil::lower(take_model_word(text));
    if (value != "on" && value != "off") throw InputError("its option -clamp needs \"on\" or \"off\"");
    map.clamps = value == "on";
  } else if (option == "-imfchan") {
    const std::string value = OIIO::Strutil::lower(take_model_word(text));
    const size_t index = value.size() == 1 ? std::string_view("rgbmlz").find(value) : std::string_view::npos;
    if (index == std::string_view::npos) throw InputError("its option -imfchan needs one of r, g, b, m, l and z");
    map.channel = static_cast<uint8_t>(index <= 3 ? index : 0);
  } else if (ignored.contains(option)) {
    take_model_word(text);
  } else {
    return false;
  }
  return true;
}

}  // namespace

MtlMap parse_mtl_map(std::string_view text) {
  MtlMap map;
  // Options belong before the name, but exporters also write them after it.
  std::string_view name;
  bool name_ended = false;
  for (std::string_view word = take_model_word(text); !word.empty(); word = take_model_word(text)) {
    if (name.empty() && word.starts_with('"') && !word.substr(1).ends_with('"') &&
        text.find('"') != std::string_view::npos) {
      text.remove_prefix(text.find('"') + 1);
      word = {word.begin(), text.begin()};
    }
    if (word.starts_with('#') && (name_ended || (name.empty() && word.size() == 1))) break;
    if (take_mtl_option(OIIO::Strutil::lower(word), text, map)) {
      name_ended = !name.empty();
    } else {
      name = {name.empty() ? word.begin() : name.begin(), word.end()};
    }
  }
  map.image = name;
  return map;
}

}  // namespace lightproof::internal
