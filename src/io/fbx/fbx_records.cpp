#include "io/fbx/fbx_records.h"

#include <fmt/format.h>
#include <libdeflate.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <limits>
#include <memory>

#include "scene/scene.h"

namespace lightproof::internal {
namespace {

constexpr size_t kFbxArrayHeaderBytes = 12;

template <class T>
T load_fbx(std::string_view bytes, size_t offset = 0) {
  static_assert(std::endian::native == std::endian::little);
  T value{};
  std::memcpy(&value, &bytes[offset], sizeof(T));
  return value;
}

// Returns the size of a binary number, or 0 for any other type.
size_t fbx_number_bytes(char type) {
  if (type == 'C' || type == 'B') return 1;
  if (type == 'Y') return 2;
  if (type == 'I' || type == 'F') return 4;
  return type == 'D' || type == 'L' ? 8 : 0;
}

// An array's letter is that of its items, in lower case.
char fbx_item_type(char type) { return type >= 'a' && type <= 'z' ? static_cast<char>(type - 'a' + 'A') : '?'; }

class FbxBinaryParser {
 public:
  explicit FbxBinaryParser(std::string_view bytes) : bytes_(bytes) {}

  FbxRecord run() {
    take(23);
    is_wide_ = load_fbx<uint32_t>(take(4)) >= 7500;
    FbxRecord root;
    read_children(root, bytes_.size(), 0);
    return root;
  }

 private:
  [[noreturn]] void fail(const char* cause) const { throw FbxError(fmt::format("at byte {}, {}", position_, cause)); }

  std::string_view take(uint64_t count) {
    if (count > bytes_.size() - position_) fail("the file is cut short");
    position_ += count;
    return bytes_.substr(position_ - count, count);
  }

  uint64_t take_size() { return is_wide_ ? load_fbx<uint64_t>(take(8)) : load_fbx<uint32_t>(take(4)); }

  FbxValue take_value() {
    const char type = take(1).front();
    if (fbx_number_bytes(type) > 0) return {type, take(fbx_number_bytes(type))};
    if (type == 'S' || type == 'R') return {type, take(load_fbx<uint32_t>(take(4)))};
    if (fbx_number_bytes(fbx_item_type(type)) == 0) fail("a value has an unknown type");
    const size_t start = position_;
    const std::string_view header = take(kFbxArrayHeaderBytes);
    const std::string_view stored = take(load_fbx<uint32_t>(header, 8));
    // Both readers make room for an array before they unpack it.
    constexpr size_t kBestDeflateRatio = 1032;
    if (load_fbx<uint32_t>(header) * fbx_number_bytes(fbx_item_type(type)) > stored.size() * kBestDeflateRatio)
      fail("an array is shorter than it claims");
    return {type, bytes_.substr(start, position_ - start)};
  }

  void read_children(FbxRecord& parent, uint64_t parent_end, int depth) {
    if (depth > kMaxNesting) fail("records nest too deeply");
    while (position_ < parent_end) {
      const uint64_t end = take_size();
      if (end == 0) return;
      if (end > bytes_.size()) fail("the file is cut short");
      const uint64_t count = take_size();
      take_size();
      FbxRecord& record = parent.children.emplace_back();
      record.name = take(load_fbx<uint8_t>(take(1)));
      for (uint64_t i = 0; i < count; ++i) record.values.push_back(take_value());
      if (position_ <= end) read_children(record, end, depth + 1);
      if (position_ > end || end > parent_end) fail("a record overruns its end");
      position_ = end;
    }
  }

  std::string_view bytes_;
  size_t position_ = 0;
  bool is_wide_ = false;
};

class FbxTextParser {
 public:
  explicit FbxTextParser(std::string_view text) : text_(text) {}

  FbxRecord run() {
    FbxRecord root;
    read_children(root, 0);
    return root;
  }

 private:
  [[noreturn]] void fail(const char* cause) const {
    throw FbxError(fmt::format("at line {}, {}", 1 + std::ranges::count(text_.substr(0, position_), '\n'), cause));
  }

  size_t first_of(std::string_view letters) const {
    return std::min(text_.find_first_of(letters, position_), text_.size());
  }

  // Passes over blanks, commas and comments. Returns the next character, or 0 at the end.
  char peek() {
    while (true) {
      position_ = std::min(text_.find_first_not_of(" \t\r\n,", position_), text_.size());
      if (position_ == text_.size()) return 0;
      if (text_[position_] != ';') return text_[position_];
      position_ = first_of("\r\n");
    }
  }

  std::string_view take_until(char close) {
    const size_t end = text_.find(close, position_);
    if (end == std::string_view::npos) fail("the file is cut short");
    const std::string_view inside = text_.substr(position_, end - position_);
    position_ = end + 1;
    return inside;
  }

  void read_word(FbxRecord& parent) {
    const std::string_view word = text_.substr(position_, first_of(" \t\r\n,:;{}\"") - position_);
    if (word.empty()) fail("a record has no name");
    position_ += word.size();
    if (peek() == ':') {
      ++position_;
      parent.children.push_back({word});
    } else if (word.starts_with('*') && peek() == '{') {
      take_until(':');
      const std::string_view items = take_until('}');
      const double count = FbxValue{FbxValue::kWord, word.substr(1)}.number();
      if (std::isnan(count) || count < 0 || count > static_cast<double>(items.size()))
        fail("an array is shorter than it claims");
      current(parent).values.push_back({FbxValue::kTextArray, items});
    } else {
      current(parent).values.push_back({FbxValue::kWord, word});
    }
  }

  FbxRecord& current(FbxRecord& parent) const {
    if (parent.children.empty()) fail("a value belongs to no record, so this is not FBX");
    return parent.children.back();
  }

  void read_children(FbxRecord& parent, int depth) {
    if (depth > kMaxNesting) fail("records nest too deeply");
    for (char next = peek(); next != 0; next = peek()) {
      if (next == '}' || next == '{' || next == '"') ++position_;
      if (next == '}' && depth == 0) fail("a brace closes nothing");
      if (next == '}') return;
      if (next == '{') {
        read_children(current(parent), depth + 1);
      } else if (next == '"') {
        current(parent).values.push_back({'S', take_until('"')});
      } else {
        read_word(parent);
      }
    }
    if (depth > 0) fail("the file is cut short");
  }

  std::string_view text_;
  size_t position_ = 0;
};

std::string unpack_fbx_array(const FbxValue& array) {
  const size_t size = load_fbx<uint32_t>(array.bytes) * fbx_number_bytes(fbx_item_type(array.type));
  const std::string_view stored = array.bytes.substr(kFbxArrayHeaderBytes);
  const bool is_deflated = load_fbx<uint32_t>(array.bytes, 4) != 0;
  if (!is_deflated && stored.size() == size) return std::string(stored);
  if (is_deflated) {
    const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) throw std::bad_alloc();
    std::string bytes(size, '\0');
    if (libdeflate_zlib_decompress(inflater.get(), stored.data(), stored.size(), bytes.data(), size, nullptr) ==
        LIBDEFLATE_SUCCESS)
      return bytes;
  }
  throw FbxError("an array is damaged");
}

template <class Visit>
void for_each_fbx_item(const FbxRecord& record, Visit visit) {
  for (const FbxValue& value : record.values) {
    const char item_type = fbx_item_type(value.type);
    if (value.type == FbxValue::kTextArray) {
      constexpr std::string_view kGaps = " \t\r\n,";
      for (size_t start = value.bytes.find_first_not_of(kGaps); start != std::string_view::npos;) {
        const size_t end = value.bytes.find_first_of(kGaps, start);
        visit(FbxValue{FbxValue::kWord, value.bytes.substr(start, end - start)});
        start = value.bytes.find_first_not_of(kGaps, end);
      }
    } else if (const size_t step = fbx_number_bytes(item_type); step > 0) {
      const std::string bytes = unpack_fbx_array(value);
      for (size_t i = 0; i < bytes.size(); i += step)
        visit(FbxValue{item_type, std::string_view(bytes).substr(i, step)});
    } else {
      visit(value);
    }
  }
}

}  // namespace

double FbxValue::number() const {
  if (type == 'C' || type == 'B') return load_fbx<uint8_t>(bytes);
  if (type == 'Y') return load_fbx<int16_t>(bytes);
  if (type == 'I') return load_fbx<int32_t>(bytes);
  if (type == 'L') return static_cast<double>(load_fbx<int64_t>(bytes));
  if (type == 'F') return load_fbx<float>(bytes);
  if (type == 'D') return load_fbx<double>(bytes);
  double value = std::numeric_limits<double>::quiet_NaN();
  if (type == kWord)
    std::from_chars(bytes.data() + (bytes.starts_with('+') ? 1 : 0), bytes.data() + bytes.size(), value);
  return value;
}

int64_t FbxValue::id() const {
  if (type == 'L') return load_fbx<int64_t>(bytes);
  const bool negative = bytes.starts_with('-');
  uint64_t value = 0;
  if (type != kWord ||
      std::from_chars(bytes.data() + (negative ? 1 : 0), bytes.data() + bytes.size(), value).ec != std::errc())
    throw FbxError("an object's ID is not a whole number");
  return static_cast<int64_t>(negative ? -value : value);
}

const FbxRecord& FbxRecord::operator[](std::string_view child) const {
  static const FbxRecord none;
  const auto found = std::ranges::find(children, child, &FbxRecord::name);
  return found == children.end() ? none : *found;
}

std::vector<double> FbxRecord::numbers() const {
  std::vector<double> result;
  for_each_fbx_item(*this, [&](const FbxValue& item) {
    if (!std::isfinite(result.emplace_back(item.number())))
      throw FbxError(fmt::format("a value of {} is not a finite number", name));
  });
  return result;
}

std::vector<uint32_t> FbxRecord::float_bits() const {
  std::vector<uint32_t> result;
  for_each_fbx_item(*this, [&](const FbxValue& item) {
    if (item.type == 'F' || item.type == 'I') {
      result.push_back(load_fbx<uint32_t>(item.bytes));
    } else if (item.type == FbxValue::kWord && item.bytes.find_first_not_of("-0123456789") == std::string_view::npos) {
      result.push_back(static_cast<uint32_t>(item.id()));
    } else {
      result.push_back(std::bit_cast<uint32_t>(static_cast<float>(item.number())));
    }
  });
  return result;
}

bool is_binary_fbx(std::string_view bytes) { return bytes.starts_with("Kaydara FBX Binary"); }

FbxRecord parse_fbx_records(std::string_view bytes) {
  return is_binary_fbx(bytes) ? FbxBinaryParser(bytes).run() : FbxTextParser(bytes).run();
}

}  // namespace lightproof::internal
