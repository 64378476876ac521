// A GltfDocument holds a glTF file's JSON, and the binary data that it points to.
#pragma once

#include <map>

#include "io/json_value.h"
#include "io/texture_library.h"

namespace lightproof::internal {

inline constexpr int kMaxGltfIndex = std::numeric_limits<int>::max();

// Returns the number that refers to an item of one of the file's lists.
inline int index_of(const JsonValue& reference) { return reference.integer(0, kMaxGltfIndex); }

class GltfDocument {
 public:
  // Each file that is read is added to the scene's.
  GltfDocument(const Path& file, Scene& scene);

  const JsonValue& root() const { return root_; }

  // Returns the bytes of the view that `index` refers to, decompressed. They live as long as the document.
  std::string_view buffer_view(const JsonValue& index);
  ImageSource image(const JsonValue& index);

  // Fails if the object has an extension that the file requires, and that is none of those that are `read`.
  void refuse_unknown_extensions(const JsonValue& object, const std::vector<std::string>& read) const;
  void warn_not_rendered(const std::string& feature) const;

 private:
  JsonValue parse_container(const Path& file);
  std::string read_uri(const JsonValue& uri) const;
  // `range` is a view, or its compressed form.
  std::string_view bytes_in_buffer(const JsonValue& range);

  Scene* scene_;
  std::string container_;
  std::string_view binary_chunk_;
  std::map<int, std::string> buffers_, decompressed_views_;
  JsonValue root_;
};

}  // namespace lightproof::internal
