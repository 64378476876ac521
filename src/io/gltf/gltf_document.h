// A GltfDocument holds a glTF file's JSON, and the binary data that it points to.
#pragma once

#include <map>

#include "io/json_value.h"
#include "io/texture_library.h"

namespace lightproof::internal {

class GltfDocument {
 public:
  explicit GltfDocument(const Path& file);

  const JsonValue& root() const { return root_; }

  // Returns the elements of the accessor that `index` refers to. Each has `width` numbers.
  std::vector<KeyValue> read_accessor(const JsonValue& index, size_t width);
  ImageSource image(const JsonValue& index);

 private:
  std::string_view buffer_view(const JsonValue& index);

  std::map<int, std::string> buffers_;
  JsonValue root_;
};

}  // namespace lightproof::internal
