// This file reads JSON so that every error names the file, the line, the key and the cause.
#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/vector.h"
#include "io/files.h"

namespace lightproof::internal {

// Bounds the numbers that a key accepts.
struct Interval {
  double low = -1e15;
  double high = 1e15;
  bool excludes_low = false;
};

inline constexpr Interval kNotNegative{0};
inline constexpr Interval kPositive{0, 1e15, true};
inline constexpr Interval kUnitInterval{0, 1};

// A JsonValue refers to a value in a document, which may be absent. A reader then returns its fallback, or fails if it
// was given none.
class JsonValue {
 public:
  // Comments and a byte-order mark are allowed; a repeated key is not.
  static JsonValue parse(const Path& file, std::string text);

  explicit operator bool() const { return json_ != nullptr; }
  bool is_number() const;
  bool is_text() const;
  const Path& file() const;

  JsonValue operator[](const std::string& key) const;
  // Returns the item of this array that `index` refers to.
  JsonValue operator[](const JsonValue& index) const;
  // An absent value has no items and no keys.
  std::vector<JsonValue> items() const;
  std::vector<std::string> keys() const;
  size_t size() const;

  // Fails at any key that is not `known`, and suggests the nearest known key.
  void allow_keys(const std::vector<std::string>& known) const;

  double number(Interval range = {}, std::optional<double> fallback = {}) const;
  float real(Interval range = {}, std::optional<double> fallback = {}) const {
    return static_cast<float>(number(range, fallback));
  }
  int integer(int low, int high, std::optional<int> fallback = {}) const;
  bool boolean(bool fallback) const;
  std::string text(const std::optional<std::string>& fallback = {}) const;
  std::string choice(const std::vector<std::string>& known, const std::optional<std::string>& fallback = {}) const;
  std::vector<double> numbers(size_t count, Interval range = {}) const;
  Double3 vector(Interval range = {}, std::optional<Double3> fallback = {}) const;
  Float3 color(Interval range, const Float3& fallback) const { return Float3(vector(range, Double3(fallback))); }
  // Returns a vector of unit length.
  Double3 direction(std::optional<Double3> fallback = {}) const;
  Path path() const { return resolve_beside(file(), text()); }

  // Returns the value's location as "file:line:column: key.path".
  std::string place() const;
  [[noreturn]] void fail(const std::string& cause) const;

  // Runs `work`, and puts this value's location before any InputError that it throws.
  template <class Work>
  auto blaming(Work work) const {
    try {
      return work();
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  struct Document;

  JsonValue(std::shared_ptr<const Document> document, const nlohmann::json* json, std::string key_path, size_t offset)
      : document_(std::move(document)), json_(json), key_path_(std::move(key_path)), offset_(offset) {}
  JsonValue child(const nlohmann::json* json, const std::string& step) const;
  JsonValue item(size_t index) const;
  enum class Kind : uint8_t { kObject, kList, kNumber, kBoolean, kString };
  // `wanted` describes the value in an error, if its kind alone would not do.
  const nlohmann::json& expect(Kind kind, std::string_view wanted = {}) const;

  std::shared_ptr<const Document> document_;
  const nlohmann::json* json_;
  std::string key_path_;
  size_t offset_;  // This is the value's offset in the text, or its parent's if the value is absent.
};

}  // namespace lightproof::internal
