#include "io/ply/ply_file.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

#include "core/error.h"
#include "io/assimp/assimp_common.h"

namespace lightproof::internal {
namespace {

std::optional<double> take_ply_text(std::string_view& rest) {
  std::string word(take_model_word(rest));
  std::ranges::replace(word, ',', '.');
  double value = 0;
  const char* first = word.data() + (word.starts_with('+') ? 1 : 0);
  if (std::from_chars(first, word.data() + word.size(), value).ec == std::errc::invalid_argument) return {};
  return value;
}

std::optional<double> take_ply_binary(std::string_view& rest, const PlyType& type, bool big_endian) {
  if (rest.size() < type.bytes) return {};
  uint64_t bits = 0;
  for (size_t i = 0; i < type.bytes; ++i)
    bits = bits << 8U | static_cast<unsigned char>(rest[big_endian ? i : type.bytes - 1 - i]);
  rest.remove_prefix(type.bytes);
  if (type.is_float)
    return type.bytes == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
  const auto range = static_cast<double>(uint64_t{1} << (8 * type.bytes));
  const auto value = static_cast<double>(bits);
  return type.is_signed && 2 * value >= range ? value - range : value;
}

}  // namespace

const PlyProperty* PlyElement::find(std::initializer_list<std::string_view> names, bool list) const {
  for (const std::string_view wanted : names) {
    for (const PlyProperty& property : properties) {
      if (property.name == wanted && property.is_list() == list) return &property;
    }
  }
  return nullptr;
}

PlyFile::PlyFile(Path path) : path_(std::move(path)), bytes_(read_text(path_)) {
  if (!OIIO::Strutil::istarts_with(bytes_, "ply")) fail("it does not start with \"ply\"");
  const size_t first_end = bytes_.find_first_of("\r\n");
  const bool ends_in_returns =
      first_end != std::string::npos && bytes_[first_end] == '\r' && bytes_[first_end + 1] != '\n';
  for (bool ended = false; !ended;) {
    const size_t end = bytes_.find(ends_in_returns ? '\r' : '\n', header_bytes_);
    if (end == std::string::npos) fail("its header has no end");
    const std::string_view line = bare_name(std::string_view(bytes_).substr(header_bytes_, end - header_bytes_));
    header_bytes_ = end + 1;
    ended = line == "end_header";
    read_header_line(line);
  }
  if (format_ != "ascii" && format_ != "binary_little_endian" && format_ != "binary_big_endian")
    fail("its header names no known format");
  check_elements();
}

// Assimp takes all of this for granted.
void PlyFile::check_elements() const {
  for (const char* axis : {"x", "y", "z"}) {
    if (element("vertex").find({axis}) == nullptr) fail(fmt::format("its vertices have no \"{}\"", axis));
  }
  if (element("face").count == 0 && element("tristrips").count == 0)
    fail("it has no faces, and points are not rendered");
  for (const PlyElement& other : elements_) {
    if (&other != &element(other.name)) fail(fmt::format("it has two elements called \"{}\"", other.name));
    if ((other.name == "face" || other.name == "tristrips") && other.count > 0 && other.indices() == nullptr)
      fail(fmt::format("its element \"{}\" has no list called vertex_indices", other.name));
  }
}

void PlyFile::fail(const std::string& cause) const {
  throw InputError(fmt::format("{}: cannot be read: {}", path_.string(), cause));
}

PlyType PlyFile::type_named(std::string_view name) const {
  static const std::map<std::string_view, PlyType> types{
      {"char", {1, false, true}},  {"int8", {1, false, true}},  {"uchar", {1}},        {"uint8", {1}},
      {"short", {2, false, true}}, {"int16", {2, false, true}}, {"ushort", {2}},       {"uint16", {2}},
      {"int", {4, false, true}},   {"int32", {4, false, true}}, {"uint", {4}},         {"uint32", {4}},
      {"float", {4, true}},        {"float32", {4, true}},      {"double", {8, true}}, {"float64", {8, true}},
      {"double64", {8, true}}};
  const auto found = types.find(name);
  if (found == types.end()) fail(fmt::format("its header has the unknown type \"{}\"", name.substr(0, 40)));
  return found->second;
}

void PlyFile::read_header_line(std::string_view line) {
  const std::string_view keyword = take_model_word(line);
  const std::string_view first = take_model_word(line);
  if (keyword == "format") {
    format_ = first;
  } else if (keyword == "comment" && OIIO::Strutil::iequals(first, "TextureFile")) {
    texture_name_ = bare_name(line);
  } else if (keyword == "element") {
    PlyElement& element = elements_.emplace_back(PlyElement{std::string(first)});
    const std::string_view count = take_model_word(line);
    const auto [end, error] = std::from_chars(count.data(), count.data() + count.size(), element.count);
    if (error != std::errc() || end != count.data() + count.size() || element.count > bytes_.size())
      fail(fmt::format("its element \"{}\" cannot have \"{}\" rows", first.substr(0, 40), count.substr(0, 40)));
  } else if (keyword == "property") {
    if (elements_.empty()) fail("its header has a property before any element");
    PlyProperty& property = elements_.back().properties.emplace_back();
    if (first == "list") property.count_type = type_named(take_model_word(line));
    property.type = type_named(first == "list" ? take_model_word(line) : first);
    property.name = take_model_word(line);
  }
}

const PlyElement& PlyFile::element(std::string_view name) const {
  static const PlyElement none;
  const auto found = std::ranges::find(elements_, name, &PlyElement::name);
  return found == elements_.end() ? none : *found;
}

void PlyFile::read_row(PlyElement& element, size_t row, std::string_view& rest, bool keeps_values) const {
  const bool ascii = format_ == "ascii";
  const bool big_endian = format_ == "binary_big_endian";
  // Writers leave out empty lists and add stray numbers, so a row of text is one line.
  std::string_view line;
  while (ascii && !rest.empty() && OIIO::Strutil::trimmed_whitespace(line).empty()) {
    line = {rest.begin(), std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; })};
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  const auto take = [&](const PlyProperty& property, bool is_count) {
    const std::optional<double> value =
        ascii ? take_ply_text(line) : take_ply_binary(rest, is_count ? property.count_type : property.type, big_endian);
    if (!value && ascii && is_count && &property != element.properties.data()) return 0.0;
    if (!value) fail(fmt::format("{} {} lacks a number for \"{}\"", element.name, row, property.name));
    return *value;
  };
  for (PlyProperty& property : element.properties) {
    const double count = property.is_list() ? take(property, true) : 1;
    if (std::isnan(count) || count < 0 || count > static_cast<double>(bytes_.size()))
      fail(fmt::format("{} {} has a list of {} numbers", element.name, row, count));
    for (size_t i = 0; i < static_cast<size_t>(count); ++i) {
      const double value = take(property, false);
      if (keeps_values) property.values.push_back(value);
    }
    if (keeps_values && property.is_list()) property.starts.push_back(property.values.size());
  }
}

void PlyFile::read_rows(bool keeps_values) {
  std::string_view rest = std::string_view(bytes_).substr(header_bytes_);
  for (PlyElement& element : elements_) {
    for (PlyProperty& property : element.properties) property.starts = {0};
    for (size_t row = 0; row < element.count && !element.properties.empty(); ++row)
      read_row(element, row, rest, keeps_values);
  }
}

}  // namespace lightproof::internal
