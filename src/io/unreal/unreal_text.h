// This file parses actors as the Unreal editor copies them: nested `Begin` and `End` lines round `Name=Value`
// properties.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "io/files.h"
#include "io/json_value.h"

namespace lightproof::internal {

// Holds an actor or one of its components. The editor leaves defaults out, so each reader takes a fallback.
struct UnrealObject {
  struct Property {
    std::string text;
    int line = 0;
  };

  Path file;
  std::string name;
  std::string class_name;  // The name does not include its package.
  bool is_blueprint = false;
  std::map<std::string, Property> properties;
  std::vector<UnrealObject> components;

  bool has(const std::string& key) const { return properties.contains(key); }
  // Returns a property's text without quotes or escapes.
  std::string text(const std::string& key, const std::string& fallback = "") const;
  double number(const std::string& key, double fallback, Interval range = {}) const;
  bool flag(const std::string& key, bool fallback) const;
  // Returns the members of a value such as "(X=1,Y=2,Z=3)", which may have only the `known` ones.
  UnrealObject fields(const std::string& key, const std::vector<std::string>& known) const;
  // Returns the component that a property of `holder` refers to, or null.
  const UnrealObject* component_at(const UnrealObject& holder, const std::string& key) const;

  // Throws an InputError that names the file, the line and the property.
  [[noreturn]] void fail(const std::string& key, const std::string& cause) const;
};

// `file` names the text in errors. Throws InputError.
std::vector<UnrealObject> parse_unreal_actors(const Path& file, std::string_view text);

}  // namespace lightproof::internal
