// An Accessor reads an array of numbers from a glTF file, whatever their type, and whether or not they are sparse.
#pragma once

#include <span>
#include <unordered_map>

#include "io/gltf/gltf_document.h"

namespace lightproof::internal {

class Accessor {
 public:
  // The accessor's type must be one of `types`, such as "VEC3".
  Accessor(GltfDocument& document, const JsonValue& index, const std::vector<std::string>& types);

  size_t count() const { return count_; }
  size_t width() const { return width_; }
  int component_type() const { return component_type_; }
  const JsonValue& json() const { return json_; }

  // Reads from these tightly packed bytes in place of the accessor's view. They must outlive the accessor.
  void use_decoded(std::string_view bytes);

  // Reads a number that is not finite as zero. Without this, it is an error.
  void forgive() { forgives_ = true; }

  // Returns the elements. An Element is made of Numbers, which are floats or uint32_t.
  template <class Element, class Number = float>
  std::vector<Element> read() const {
    return read<Element, Number>({}, {});
  }

  // Returns the listed elements, or all if none is listed. Numbers past the accessor's width are those of `blank`.
  template <class Element, class Number = float>
  std::vector<Element> read(std::span<const uint32_t> listed, const Element& blank) const {
    constexpr size_t kNumberBytes = 4;
    static_assert(sizeof(Number) == kNumberBytes && alignof(Element) >= kNumberBytes);
    const Array dense = dense_array();
    std::vector<Element> elements(listed.empty() ? count_ : listed.size(), blank);
    read_into(dense, listed, reinterpret_cast<Number*>(elements.data()), sizeof(Element) / kNumberBytes);
    return elements;
  }

 private:
  // Null data stands for zeros.
  struct Array {
    const char* data = nullptr;
    size_t stride = 0;
  };

  Array array_at(const JsonValue& holder, size_t count, size_t element_bytes) const;
  Array dense_array() const;
  // Maps the number of each element that a sparse accessor replaces to its bytes.
  std::unordered_map<uint32_t, const char*> replacements() const;
  template <class Number>
  void read_into(const Array& dense, std::span<const uint32_t> listed, Number* numbers,
                 size_t numbers_per_element) const;

  GltfDocument* document_;
  JsonValue json_;
  size_t count_;
  size_t width_;
  int component_type_;
  std::string_view decoded_;
  bool forgives_ = false;
};

// Calls `visit` with a zero of the C++ type that a component type stands for.
template <class Visit>
auto with_component_type(int code, Visit visit) {
  switch (code) {
    case 5120:
      return visit(int8_t{});
    case 5121:
      return visit(uint8_t{});
    case 5122:
      return visit(int16_t{});
    case 5123:
      return visit(uint16_t{});
    case 5125:
      return visit(uint32_t{});
    default:
      return visit(float{});
  }
}

}  // namespace lightproof::internal
