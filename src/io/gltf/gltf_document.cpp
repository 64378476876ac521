#include "io/gltf/gltf_document.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <cstring>

#include "io/gltf/gltf_meshopt.h"

namespace lightproof::internal {
namespace {

Path file_at(const JsonValue& uri) { return resolve_beside(uri.file(), decode_uri(uri.text())); }

bool is_data_uri(const JsonValue& uri) { return uri && uri.text().starts_with("data:"); }

std::string decode_data_uri(const std::string& uri) {
  namespace base64 = boost::beast::detail::base64;
  const size_t start = uri.find(',') + 1;
  if (!uri.substr(0, start).ends_with(";base64,")) return decode_uri(uri.substr(start));
  std::string bytes(base64::decoded_size(uri.size() - start + 3), '\0');
  bytes.resize(base64::decode(bytes.data(), &uri[start], uri.size() - start).first);
  return bytes;
}

}  // namespace

GltfDocument::GltfDocument(const Path& file, Scene& scene) : scene_(&scene), root_(parse_container(file)) {
  scene.files.insert(file);
  const JsonValue version = root_["asset"]["version"];
  if (!version.text().starts_with("2.")) version.fail("only glTF 2 can be read");
}

JsonValue GltfDocument::parse_container(const Path& file) {
  container_ = read_file(file);
  if (!container_.starts_with("glTF")) return JsonValue::parse(file, std::move(container_));
  constexpr size_t kHeaderBytes = 12;
  constexpr size_t kChunkHeaderBytes = 8;
  std::string_view rest = std::string_view(container_).substr(std::min(kHeaderBytes, container_.size()));
  const auto next_chunk = [&] {
    uint32_t length = 0;
    if (rest.size() >= kChunkHeaderBytes) std::memcpy(&length, rest.data(), sizeof(length));
    if (rest.size() < kChunkHeaderBytes + length)
      throw InputError(file.string() + ": is cut short: a chunk runs past the end of the file");
    return std::exchange(rest, rest.substr(kChunkHeaderBytes + length)).substr(kChunkHeaderBytes, length);
  };
  const std::string_view json = next_chunk();
  if (rest.size() >= kChunkHeaderBytes && rest.substr(4).starts_with("BIN")) binary_chunk_ = next_chunk();
  return JsonValue::parse(file, std::string(json));
}

std::string GltfDocument::read_uri(const JsonValue& uri) const {
  if (is_data_uri(uri)) return decode_data_uri(uri.text());
  const Path file = file_at(uri);
  scene_->files.insert(file);
  return uri.blaming([&] { return read_file(file); });
}

std::string_view GltfDocument::bytes_in_buffer(const JsonValue& range) {
  const JsonValue uri = root_["buffers"][range["buffer"]]["uri"];
  std::string_view buffer = binary_chunk_;
  if (uri || index_of(range["buffer"]) != 0 || buffer.empty()) {
    const auto [entry, is_new] = buffers_.try_emplace(index_of(range["buffer"]));
    if (is_new) entry->second = read_uri(uri);
    buffer = entry->second;
  }
  const auto offset = static_cast<size_t>(range["byteOffset"].number(kNotNegative, 0));
  const auto length = static_cast<size_t>(range["byteLength"].number(kPositive));
  if (offset + length > buffer.size()) range.fail("runs past the end of its buffer");
  return buffer.substr(offset, length);
}

std::string_view GltfDocument::buffer_view(const JsonValue& index) {
  const JsonValue view = root_["bufferViews"][index];
  const std::vector<std::string> meshopt{"EXT_meshopt_compression", "KHR_meshopt_compression"};
  refuse_unknown_extensions(view, meshopt);
  for (const std::string& name : meshopt) {
    const JsonValue compressed = view["extensions"][name];
    if (!compressed) continue;
    const auto [entry, is_new] = decompressed_views_.try_emplace(index_of(index));
    if (is_new) entry->second = decode_meshopt(compressed, bytes_in_buffer(compressed));
    return entry->second;
  }
  return bytes_in_buffer(view);
}

ImageSource GltfDocument::image(const JsonValue& index) {
  const JsonValue image = root_["images"][index];
  const JsonValue uri = image["uri"];
  if (uri && !is_data_uri(uri)) return {file_at(uri), {}, image.place()};
  std::string bytes = uri ? read_uri(uri) : std::string(buffer_view(image["bufferView"]));
  if (bytes.empty()) image.fail("is empty");
  return {fmt::format("{}#{}", root_.file().string(), index_of(index)), std::move(bytes), image.place()};
}

void GltfDocument::refuse_unknown_extensions(const JsonValue& object, const std::vector<std::string>& read) const {
  for (const std::string& name : object["extensions"].keys()) {
    const auto is_this = [&](const JsonValue& required) { return required.text() == name; };
    if (std::ranges::count(read, name) == 0 && std::ranges::any_of(root_["extensionsRequired"].items(), is_this))
      object.fail("cannot be read without " + name + ", which is not supported; export the file without it");
  }
}

void GltfDocument::warn_not_rendered(const std::string& feature) const {
  scene_->warnings.insert(fmt::format("{}: {} not rendered", root_.file().filename().string(), feature));
}

}  // namespace lightproof::internal
