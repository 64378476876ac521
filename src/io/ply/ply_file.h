// A PlyFile reads the header of a PLY file, and on request its elements, whether they are text or binary.
#pragma once

#include <vector>

#include "io/files.h"

namespace lightproof::internal {

struct PlyType {
  size_t bytes = 0;  // Zero means no type.
  bool is_float = false;
  bool is_signed = false;
};

struct PlyProperty {
  std::string name;
  PlyType type;
  PlyType count_type;  // Only a list has this.
  std::vector<double> values;
  std::vector<size_t> starts;  // A list has the index in `values` of each row's first, and then their count.

  bool is_list() const { return count_type.bytes > 0; }
};

struct PlyElement {
  std::string name;
  size_t count = 0;
  std::vector<PlyProperty> properties;

  // Returns the first property with one of the names that is, or is not, a list. Returns null without one.
  const PlyProperty* find(std::initializer_list<std::string_view> names, bool list = false) const;
  const PlyProperty* indices() const { return find({"vertex_indices", "vertex_index"}, true); }
};

class PlyFile {
 public:
  explicit PlyFile(Path path);

  // Returns an element with no rows if the file lacks it.
  const PlyElement& element(std::string_view name) const;
  const std::string& bytes() const { return bytes_; }
  const std::string& texture_name() const { return texture_name_; }

  // Checks that the file holds all of its rows. With `keeps_values`, it also fills in the properties.
  void read_rows(bool keeps_values);

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  void read_header_line(std::string_view line);
  void check_elements() const;
  PlyType type_named(std::string_view name) const;
  void read_row(PlyElement& element, size_t row, std::string_view& rest, bool keeps_values) const;

  Path path_;
  std::string bytes_;
  std::string format_;
  std::string texture_name_;
  std::vector<PlyElement> elements_;
  size_t header_bytes_ = 0;
};

}  // namespace lightproof::internal
