#include "io/json_value.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "scene/scene.h"

namespace lightproof::internal {

using Json = nlohmann::json;

struct JsonValue::Document {
  Path file;
  std::string text;
  Json root;

  std::string place(size_t offset) const {
    const std::string_view before = std::string_view(text).substr(0, offset);
    return fmt::format("{}:{}:{}", file.string(), std::ranges::count(before, '\n') + 1,
                       before.size() - before.rfind('\n'));
  }
};

namespace {

// This first pass finds the faults that the real parser would accept or crash on.
class StructureCheck final : public nlohmann::json_sax<Json> {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_array(size_t count) override { return start_object(count); }
  bool end_array() override { return end_object(); }

  bool start_object(size_t /*count*/) override {
    keys_.emplace_back();
    return keys_.size() <= kMaxNesting || refuse(fmt::format("nesting is deeper than the limit of {}", kMaxNesting));
  }
  bool end_object() override {
    keys_.pop_back();
    return true;
  }
  bool key(string_t& name) override {
    return keys_.back().insert(name).second || refuse(fmt::format("the key \"{}\" is given twice", name));
  }
  bool parse_error(size_t /*offset*/, const std::string& /*token*/, const Json::exception& error) override {
    const std::string_view message = error.what();
    const size_t colon = message.find(": ");
    return refuse("not valid JSON: " +
                  std::string(message.substr(colon == std::string_view::npos ? 0 : colon + 2, 200)));
  }

  std::string fault;

 private:
  bool refuse(std::string cause) {
    fault = std::move(cause);
    return false;
  }

  std::vector<std::set<std::string>> keys_;
};

}  // namespace

JsonValue JsonValue::parse(const Path& file, std::string text) {
  const auto document = std::make_shared<Document>(file, std::move(text), Json());
  StructureCheck check;
  std::istringstream stream(document->text);
  if (!Json::sax_parse(stream, &check, Json::input_format_t::json, true, true)) {
    stream.clear();
    throw InputError(document->place(std::max<std::streamoff>(stream.tellg(), 1) - 1) + ": " + check.fault);
  }
  document->root = Json::parse(document->text, nullptr, true, true);
  return {document, &document->root, "", document->root.start_pos()};
}

bool JsonValue::is_number() const { return json_ != nullptr && json_->is_number(); }
bool JsonValue::is_text() const { return json_ != nullptr && json_->is_string(); }
const Path& JsonValue::file() const { return document_->file; }

std::string JsonValue::place() const { return document_->place(offset_) + (key_path_.empty() ? "" : ": " + key_path_); }
void JsonValue::fail(const std::string& cause) const { throw InputError(place() + ": " + cause); }

const Json& JsonValue::expect(Kind kind, std::string_view wanted) const {
  static constexpr std::array<std::pair<bool (Json::*)() const noexcept, std::string_view>, 5> kKinds{
      {{&Json::is_object, "an object"},
       {&Json::is_array, "a list"},
       {&Json::is_number, "a number"},
       {&Json::is_boolean, "true or false"},
       {&Json::is_string, "a string"}}};
  const auto& [is_right, name] = kKinds[static_cast<size_t>(kind)];
  if (wanted.empty()) wanted = name;
  if (json_ == nullptr) fail(fmt::format("is missing; it must be {}", wanted));
  if (!(json_->*is_right)()) fail(fmt::format("must be {}, not {:.60}", wanted, json_->dump()));
  return *json_;
}

JsonValue JsonValue::child(const Json* json, const std::string& step) const {
  return {document_, json, key_path_ + step, json != nullptr ? json->start_pos() : offset_};
}

JsonValue JsonValue::operator[](const std::string& key) const {
  const bool found = json_ != nullptr && expect(Kind::kObject).contains(key);
  return child(found ? &json_->at(key) : nullptr, key_path_.empty() ? key : '.' + key);
}

size_t JsonValue::size() const { return json_ == nullptr ? 0 : expect(Kind::kList).size(); }

JsonValue JsonValue::item(size_t index) const { return child(&json_->at(index), fmt::format("[{}]", index)); }

JsonValue JsonValue::operator[](const JsonValue& index) const {
  const auto position = static_cast<size_t>(index.integer(0, std::numeric_limits<int>::max()));
  if (position >= size()) index.fail(fmt::format("there is no {}[{}]", key_path_, position));
  return item(position);
}

std::vector<JsonValue> JsonValue::items() const {
  std::vector<JsonValue> result;
  result.reserve(size());
  for (size_t i = 0, count = size(); i < count; ++i) result.push_back(item(i));
  return result;
}

std::vector<std::string> JsonValue::keys() const {
  std::vector<std::string> names;
  if (json_ == nullptr) return names;
  for (const auto& member : expect(Kind::kObject).items()) names.push_back(member.key());
  return names;
}

void JsonValue::allow_keys(const std::vector<std::string>& known) const {
  for (const std::string& key : keys()) {
    if (std::ranges::find(known, key) == known.end()) {
      (*this)[key].fail(fmt::format("unknown key \"{}\". {}", key, suggest(key, known)));
    }
  }
}

double JsonValue::number(Interval range, std::optional<double> fallback) const {
  if (json_ == nullptr && fallback) return *fallback;
  const auto value = expect(Kind::kNumber).get<double>();
  if (value > range.high) fail(fmt::format("must be at most {:g}, not {}", range.high, value));
  if (value < range.low || (range.excludes_low && value == range.low)) {
    fail(fmt::format("must be {} {:g}, not {}", range.excludes_low ? "above" : "at least", range.low, value));
  }
  return value;
}

int JsonValue::integer(int low, int high, std::optional<int> fallback) const {
  if (json_ == nullptr && fallback) return *fallback;
  const double value = number({static_cast<double>(low), static_cast<double>(high)});
  if (value != std::floor(value)) fail(fmt::format("must be a whole number, not {}", value));
  return static_cast<int>(value);
}

bool JsonValue::boolean(bool fallback) const {
  return json_ == nullptr ? fallback : expect(Kind::kBoolean).get<bool>();
}

std::string JsonValue::text(const std::optional<std::string>& fallback) const {
  return json_ == nullptr && fallback ? *fallback : expect(Kind::kString).get<std::string>();
}

std::string JsonValue::choice(const std::vector<std::string>& known, const std::optional<std::string>& fallback) const {
  if (json_ == nullptr && !fallback) fail("is missing. " + suggest("", known));
  std::string value = text(fallback);
  if (std::ranges::find(known, value) == known.end()) {
    fail(fmt::format("\"{}\" is not known here. {}", value, suggest(value, known)));
  }
  return value;
}

std::vector<double> JsonValue::numbers(size_t count, Interval range) const {
  const size_t given = expect(Kind::kList, fmt::format("a list of {} numbers", count)).size();
  if (given != count) fail(fmt::format("must be a list of {} numbers, not of {}", count, given));
  std::vector<double> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = item(i).number(range);
  return values;
}

Double3 JsonValue::vector(Interval range, std::optional<Double3> fallback) const {
  if (json_ == nullptr && fallback) return *fallback;
  const std::vector<double> values = numbers(3, range);
  return {values[0], values[1], values[2]};
}

Double3 JsonValue::direction(std::optional<Double3> fallback) const {
  const Double3 value = vector({}, fallback);
  if (length(value) < 1e-15) fail("is a direction, so it cannot have zero length");
  return normalize(value);
}

}  // namespace lightproof::internal
