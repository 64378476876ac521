#include "io/gltf/gltf_document.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include <assimp/Base64.hpp>
#include <cstring>

namespace lightproof::internal {
namespace {

constexpr int kMaxInt = std::numeric_limits<int>::max();

template <class T>
T load(const char* bytes) {
  T value{};
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

// Returns the file's JSON text. A GLB's binary chunk becomes buffer 0.
std::string split_container(const Path& file, std::map<int, std::string>& buffers) {
  std::string bytes = read_file(file);
  if (!bytes.starts_with("glTF")) return bytes;
  size_t offset = 12;
  const auto next_chunk = [&] {
    if (offset + 8 > bytes.size() || load<uint32_t>(&bytes[offset]) > bytes.size() - offset - 8) {
      throw InputError(file.string() + ": is cut short: a chunk runs past the end of the file");
    }
    std::string chunk = bytes.substr(offset + 8, load<uint32_t>(&bytes[offset]));
    offset += 8 + chunk.size();
    return chunk;
  };
  std::string json = next_chunk();
  if (offset < bytes.size()) buffers[0] = next_chunk();
  return json;
}

Path file_at(const JsonValue& uri) { return resolve_beside(uri.file(), decode_uri(uri.text())); }

bool is_data_uri(const JsonValue& uri) { return uri && uri.text().starts_with("data:"); }

std::string read_uri(const JsonValue& uri) {
  if (!is_data_uri(uri)) return uri.blaming([&] { return read_file(file_at(uri)); });
  const std::string text = uri.text();
  const std::vector<uint8_t> bytes = Assimp::Base64::Decode(text.substr(text.find(',') + 1));
  return {bytes.begin(), bytes.end()};
}

template <class T>
double load_component(const char* bytes) {
  if constexpr (std::is_integral_v<T>)
    return max(static_cast<double>(load<T>(bytes)) / std::numeric_limits<T>::max(), -1.0);
  return load<T>(bytes);
}

}  // namespace

GltfDocument::GltfDocument(const Path& file) : root_(JsonValue::parse(file, split_container(file, buffers_))) {
  const JsonValue version = root_["asset"]["version"];
  if (!version.text().starts_with("2.")) version.fail("only glTF 2 can be read");
}

std::string_view GltfDocument::buffer_view(const JsonValue& index) {
  const JsonValue view = root_["bufferViews"][index];
  const JsonValue buffer = root_["buffers"][view["buffer"]];
  const auto [entry, is_new] = buffers_.try_emplace(view["buffer"].integer(0, kMaxInt));
  if (is_new) entry->second = read_uri(buffer["uri"]);
  const auto offset = static_cast<size_t>(view["byteOffset"].number(kNotNegative, 0));
  const auto length = static_cast<size_t>(view["byteLength"].number(kPositive));
  if (offset + length > entry->second.size()) view.fail("runs past the end of its buffer");
  return std::string_view(entry->second).substr(offset, length);
}

std::vector<KeyValue> GltfDocument::read_accessor(const JsonValue& index, size_t width) {
  const JsonValue accessor = root_["accessors"][index];
  if (accessor["sparse"]) accessor.fail("sparse accessors cannot be read for animation or instancing");
  accessor["type"].choice({width == 1 ? "SCALAR" : fmt::format("VEC{}", width)});
  // Integers appear here only as normalised rotations.
  static const std::map<int, std::pair<size_t, double (*)(const char*)>> component_types{
      {5120, {1, load_component<int8_t>}},
      {5121, {1, load_component<uint8_t>}},
      {5122, {2, load_component<int16_t>}},
      {5123, {2, load_component<uint16_t>}},
      {5126, {4, load_component<float>}}};
  const auto type = component_types.find(accessor["componentType"].integer(0, kMaxInt));
  if (type == component_types.end()) accessor["componentType"].fail("is not a type that glTF allows here");
  const auto [component_size, read] = type->second;

  const std::string_view bytes = buffer_view(accessor["bufferView"]);
  const size_t stride =
      root_["bufferViews"][accessor["bufferView"]]["byteStride"].integer(1, 252, width * component_size);
  const size_t offset = accessor["byteOffset"].integer(0, kMaxInt, 0);
  const size_t count = accessor["count"].integer(1, kMaxInt);
  if (offset + (count - 1) * stride + width * component_size > bytes.size())
    accessor.fail("runs past the end of its buffer view");
  std::vector<KeyValue> elements(count);
  for (size_t i = 0; i < count * width; ++i) {
    const double value = read(&bytes[offset + i / width * stride + i % width * component_size]);
    if (!std::isfinite(value)) accessor.fail("holds a number that is not finite");
    elements[i / width][i % width] = value;
  }
  return elements;
}

ImageSource GltfDocument::image(const JsonValue& index) {
  const JsonValue image = root_["images"][index];
  const JsonValue uri = image["uri"];
  if (uri && !is_data_uri(uri)) return {file_at(uri), {}, image.place()};
  // The type looks like "image/png", either alone or after "data:".
  const std::string type = uri ? uri.text().substr(0, uri.text().find(';')) : image["mimeType"].text();
  const std::string format = type.find("image/") == std::string::npos ? "png" : type.substr(type.find('/') + 1);
  return {fmt::format("{}#{}.{}", root_.file().string(), index.integer(0, kMaxInt), format),
          uri ? read_uri(uri) : std::string(buffer_view(image["bufferView"])), image.place()};
}

}  // namespace lightproof::internal
