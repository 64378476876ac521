#include <fmt/format.h>

#include "lightproof/data.h"
#include "report/report.h"

namespace lightproof {

struct Value::Node {
  template <class T>
  T as(bool has_that_type, const char* wanted) const {
    if (!has_that_type) throw InputError(fmt::format("{} is {}, and not {}", place, json->type_name(), wanted));
    return json->get<T>();
  }

  // The pointer shares the ownership of the whole document.
  std::shared_ptr<const internal::Report> json;
  std::string place = "the report";
};

Value::Value() : Value(Node{std::make_shared<internal::Report>()}) {}

Value::Value(Node node) : node_(std::make_shared<Node>(std::move(node))) {}

Value Value::parse(const std::string& json) try {
  return Value(Node{std::make_shared<internal::Report>(internal::Report::parse(json))});
} catch (const internal::Report::exception& error) {
  throw InputError(error.what());
}

Value Value::operator[](const std::string& key) const {
  if (!contains(key))
    throw InputError(fmt::format("{} has no key \"{}\". {}", node_->place, key, suggest(key, keys())));
  return Value(Node{{node_->json, &node_->json->at(key)}, fmt::format("{}[\"{}\"]", node_->place, key)});
}

Value Value::operator[](size_t index) const {
  if (!node_->json->is_array() || index >= size())
    throw InputError(fmt::format("{} has no item {}", node_->place, index));
  return Value(Node{{node_->json, &node_->json->at(index)}, fmt::format("{}[{}]", node_->place, index)});
}

bool Value::contains(const std::string& key) const { return node_->json->contains(key); }

std::vector<std::string> Value::keys() const {
  std::vector<std::string> names;
  if (!node_->json->is_object()) return names;
  for (const auto& entry : node_->json->items()) names.push_back(entry.key());
  return names;
}

size_t Value::size() const { return node_->json->size(); }
bool Value::is_null() const { return node_->json->is_null(); }
double Value::number() const { return node_->as<double>(node_->json->is_number(), "a number"); }
bool Value::boolean() const { return node_->as<bool>(node_->json->is_boolean(), "a boolean"); }
std::string Value::text() const { return node_->as<std::string>(node_->json->is_string(), "a string"); }
std::string Value::json() const { return internal::report_text(*node_->json); }

}  // namespace lightproof
