// An FBX file is a tree of records, as text or binary. Values stay views of the file's bytes until they are asked for.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace lightproof::internal {

// The importer adds the file's name to this error, and makes it an InputError.
struct FbxError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct FbxValue {
  // Text has these two types, and 'S' for a string. The other letters are the binary format's.
  static constexpr char kWord = 'w';
  static constexpr char kTextArray = 'a';

  char type = kWord;
  std::string_view bytes;

  // Returns NaN for anything but a number.
  double number() const;
  int64_t id() const;
};

struct FbxRecord {
  std::string_view name;
  std::vector<FbxValue> values;
  std::vector<FbxRecord> children;

  // Returns the first child of this name, or an empty record.
  const FbxRecord& operator[](std::string_view child) const;
  // Returns a value's bytes, or nothing if there are too few values.
  std::string_view text(size_t index = 0) const { return index < values.size() ? values[index].bytes : ""; }
  std::vector<double> numbers() const;
  // Returns the bits of an array of floats, which text writes as integers.
  std::vector<uint32_t> float_bits() const;
};

bool is_binary_fbx(std::string_view bytes);

// Returns a nameless record whose children are the file's.
FbxRecord parse_fbx_records(std::string_view bytes);

}  // namespace lightproof::internal
