#include "io/gltf/gltf_accessor.h"

#include <fmt/format.h>

#include <cstring>

#include "core/assert.h"
#include "core/parallel.h"

namespace lightproof::internal {
namespace {

constexpr int kFloatComponent = 5126;

int read_component_type(const JsonValue& value) {
  constexpr int kSignedInt = 5124;
  const int code = value.integer(5120, kFloatComponent);
  if (code == kSignedInt) value.fail("is not a type that glTF allows");
  return code;
}

size_t component_bytes(int code) {
  return with_component_type(code, [](auto zero) { return sizeof(zero); });
}

size_t width_of(const std::string& type) {
  if (type == "SCALAR") return 1;
  return type == "MAT4" ? 16 : static_cast<size_t>(type.back() - '0');
}

template <class Stored, class Number>
Number convert(const char* bytes, bool is_normalized) {
  Stored stored{};
  std::memcpy(&stored, bytes, sizeof(Stored));
  if constexpr (std::is_integral_v<Stored> && std::is_floating_point_v<Number>) {
    if (is_normalized)
      return max(static_cast<float>(stored) / static_cast<float>(std::numeric_limits<Stored>::max()), -1.0f);
  }
  return static_cast<Number>(stored);  // NOLINT(bugprone-signed-char-misuse): the byte is a number
}

}  // namespace

Accessor::Accessor(GltfDocument& document, const JsonValue& index, const std::vector<std::string>& types)
    : document_(&document),
      json_(document.root()["accessors"][index]),
      count_(json_["count"].integer(1, kMaxGltfIndex)),
      width_(width_of(json_["type"].choice(types))),
      component_type_(read_component_type(json_["componentType"])) {
  document.refuse_unknown_extensions(json_, {});
}

void Accessor::use_decoded(std::string_view bytes) {
  decoded_ = bytes;
  count_ = bytes.size() / (width_ * component_bytes(component_type_));
}

Accessor::Array Accessor::array_at(const JsonValue& holder, size_t count, size_t element_bytes) const {
  const std::string_view bytes = document_->buffer_view(holder["bufferView"]);
  // Some exporters write a stride of zero for tight packing, as glTF 1 did.
  const size_t stated = document_->root()["bufferViews"][holder["bufferView"]]["byteStride"].integer(0, 256, 0);
  const size_t stride = stated == 0 ? element_bytes : stated;
  const auto offset = static_cast<size_t>(holder["byteOffset"].number(kNotNegative, 0));
  if (offset + (count - 1) * stride + element_bytes > bytes.size()) holder.fail("runs past the end of its buffer view");
  return {bytes.data() + offset, stride};
}

Accessor::Array Accessor::dense_array() const {
  // Without a view, nothing in the file bounds the memory that the count asks for.
  constexpr size_t kMostZeros = size_t{1} << 26U;
  const size_t element_bytes = width_ * component_bytes(component_type_);
  if (!decoded_.empty()) return {&decoded_.front(), element_bytes};
  if (json_["bufferView"]) return array_at(json_, count_, element_bytes);
  if (count_ > kMostZeros)
    json_["count"].fail(fmt::format("exceeds the limit of {} for an accessor with no view", kMostZeros));
  return {};
}

std::unordered_map<uint32_t, const char*> Accessor::replacements() const {
  const JsonValue sparse = json_["sparse"];
  if (!sparse) return {};
  const size_t count = sparse["count"].integer(1, static_cast<int>(count_));
  const size_t index_bytes = component_bytes(sparse["indices"]["componentType"].integer(5121, kFloatComponent - 1));
  const Array indices = array_at(sparse["indices"], count, index_bytes);
  const Array values = array_at(sparse["values"], count, width_ * component_bytes(component_type_));
  std::unordered_map<uint32_t, const char*> replaced(count);
  for (size_t i = 0; i < count; ++i) {
    uint32_t index = 0;
    std::memcpy(&index, indices.data + i * indices.stride, index_bytes);
    if (index >= count_) sparse["indices"].fail("has an index past the accessor's last element");
    replaced[index] = values.data + i * values.stride;
  }
  return replaced;
}

template <class Number>
void Accessor::read_into(const Array& dense, std::span<const uint32_t> listed, Number* numbers,
                         size_t numbers_per_element) const {
  LP_ASSERT(width_ <= numbers_per_element);
  if (std::is_integral_v<Number> && component_type_ == kFloatComponent)
    json_["componentType"].fail("must be a whole-number type here");
  const bool is_normalized = json_["normalized"].boolean(false);
  const std::unordered_map<uint32_t, const char*> replaced = replacements();
  with_component_type(component_type_, [&]<class Stored>(Stored) {
    parallel_for(listed.empty() ? count_ : listed.size(), [&](size_t i) {
      const uint32_t index = listed.empty() ? static_cast<uint32_t>(i) : listed[i];
      const char* bytes = dense.data + index * dense.stride;
      if (!replaced.empty() && replaced.contains(index)) bytes = replaced.at(index);
      for (size_t c = 0; c < width_; ++c) {
        const Number number = bytes == nullptr ? 0 : convert<Stored, Number>(bytes + c * sizeof(Stored), is_normalized);
        if (!std::isfinite(number) && !forgives_) json_.fail("holds a number that is not finite");
        numbers[i * numbers_per_element + c] = std::isfinite(number) ? number : 0;
      }
    });
  });
}

template void Accessor::read_into(const Array&, std::span<const uint32_t>, float*, size_t) const;
template void Accessor::read_into(const Array&, std::span<const uint32_t>, uint32_t*, size_t) const;

}  // namespace lightproof::internal
