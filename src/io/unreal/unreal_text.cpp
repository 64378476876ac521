#include "io/unreal/unreal_text.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <sstream>

#include "scene/scene.h"

namespace lightproof::internal {
namespace {

namespace strings = OIIO::Strutil;

// Returns the last name in `/Script/Engine.PointLight`, `Class'"Level:Actor.Component"'` or `ELightUnits::Lumens`.
std::string last_name_in(std::string_view path) {
  path = path.substr(0, path.find_last_not_of("'\"") + 1);
  return std::string(path.substr(path.find_last_of(".:'\"/") + 1));
}

// Returns an attribute's value from a line such as `Begin Object Class=PointLightComponent Name="LightComponent0"`.
std::string attribute(std::string_view line, const std::string& key) {
  const size_t start = line.find(' ' + key + '=');
  std::string value;
  if (start != std::string_view::npos)
    std::istringstream(std::string(line.substr(start + key.size() + 2))) >> std::quoted(value);
  return value;
}

class ActorParser {
 public:
  explicit ActorParser(Path file) : file_(std::move(file)) {}

  void read_line(std::string_view line) {
    ++line_;
    if (line.starts_with("Begin ")) {
      begin(strings::splits(line)[1], line);
    } else if (line.starts_with("End ")) {
      end(strings::splits(line)[1]);
    } else if (!line.empty()) {
      add_property(line);
    }
  }

  std::vector<UnrealObject> finish() {
    if (!open_.empty()) {
      line_ = open_.back().line;
      fail(fmt::format("\"Begin {0}\" has no \"End {0}\"; the text is cut short", open_.back().kind));
    }
    if (actors_.empty())
      throw InputError(file_.string() +
                       ": has no \"Begin Actor\"; select the lights in the editor, copy, and paste them here");
    return std::move(actors_);
  }

 private:
  struct Block {
    std::string kind;
    int line = 0;
    UnrealObject* object = nullptr;  // This is null for a block that holds nothing of use.
  };

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(fmt::format("{}:{}: {}", file_.string(), line_, cause));
  }

  void begin(const std::string& kind, std::string_view line) {
    if (open_.size() >= kMaxNesting) fail(fmt::format("nesting is deeper than the limit of {}", kMaxNesting));
    UnrealObject* object = nullptr;
    const std::string name = attribute(line, "Name");
    if (kind == "Actor") {
      if (std::ranges::count(open_, "Actor", &Block::kind) > 0) fail("an actor begins before the last one has ended");
      if (actors_.size() >= kMaxInstances)
        fail(fmt::format("there are more than the limit of {} actors", kMaxInstances));
      object = &actors_.emplace_back(file_, name);
      if (!attribute(line, "ParentActor").empty())
        object->properties["ParentActor"] = {attribute(line, "ParentActor"), line_};
      components_.clear();
    } else if (kind == "Object" && !open_.empty() && open_.back().kind == "Actor") {
      // A component comes twice: first with its class, and then with its properties.
      std::vector<UnrealObject>& components = actors_.back().components;
      const auto [known, is_new] = components_.try_emplace(name, components.size());
      object = is_new ? &components.emplace_back(file_, name) : &components[known->second];
    }
    if (const std::string type = attribute(line, "Class"); object != nullptr && !type.empty()) {
      object->class_name = last_name_in(type);
      object->is_blueprint = object->class_name.ends_with("_C");
    }
    open_.push_back({kind, line_, object});
  }

  void end(const std::string& kind) {
    if (open_.empty() || open_.back().kind != kind)
      fail(fmt::format("\"End {0}\" has no \"Begin {0}\" to close", kind));
    open_.pop_back();
  }

  void add_property(std::string_view line) {
    const size_t equals = line.find('=');
    const bool is_property = equals != std::string_view::npos;
    UnrealObject* object = open_.empty() ? nullptr : open_.back().object;
    if (open_.empty() && !actors_.empty() && is_property) fail("a property stands outside any actor");
    if (object == nullptr || line.starts_with("CustomProperties")) return;
    if (!is_property) fail("is neither NAME=VALUE, nor a \"Begin\" or an \"End\"");
    object->properties[strings::strip(line.substr(0, equals))] = {strings::strip(line.substr(equals + 1)), line_};
  }

  Path file_;
  int line_ = 0;
  std::vector<Block> open_;
  std::vector<UnrealObject> actors_;
  std::map<std::string, size_t> components_;  // This indexes the open actor's components by name.
};

}  // namespace

std::string UnrealObject::text(const std::string& key, const std::string& fallback) const {
  if (!has(key)) return fallback;
  std::string value = properties.at(key).text;
  if (value.starts_with('"')) std::istringstream(value) >> std::quoted(value);
  return value;
}

double UnrealObject::number(const std::string& key, double fallback, Interval range) const {
  if (!has(key)) return fallback;
  const std::string word = text(key);
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  const bool is_in_range = value >= range.low && value <= range.high;
  if (error != std::errc() || end != word.data() + word.size() || !is_in_range)
    fail(key, fmt::format("must be a number from {:g} to {:g}, not \"{}\"", range.low, range.high, word));
  return value;
}

bool UnrealObject::flag(const std::string& key, bool fallback) const {
  const std::string word = strings::lower(text(key, fallback ? "true" : "false"));
  if (word != "true" && word != "false") fail(key, fmt::format("must be True or False, not \"{}\"", text(key)));
  return word == "true";
}

UnrealObject UnrealObject::fields(const std::string& key, const std::vector<std::string>& known) const {
  UnrealObject members{file, name};
  const std::string value = text(key, "()");
  if (!value.starts_with('(') || !value.ends_with(')')) fail(key, "must be a list in brackets, such as (X=1,Y=2,Z=3)");
  for (const std::string& item : strings::splits(value.substr(1, value.size() - 2), ",")) {
    const std::vector<std::string> sides = strings::splits(item, "=", 2);
    if (sides.size() != 2 || std::ranges::count(known, std::string(strings::strip(sides[0]))) == 0)
      fail(key, fmt::format("\"{}\" does not belong in it; it takes {}", item, strings::join(known, ", ")));
    members.properties[strings::strip(sides[0])] = {strings::strip(sides[1]), properties.at(key).line};
  }
  return members;
}

const UnrealObject* UnrealObject::component_at(const UnrealObject& holder, const std::string& key) const {
  if (!holder.has(key)) return nullptr;
  const auto found = std::ranges::find(components, last_name_in(holder.properties.at(key).text), &UnrealObject::name);
  return found == components.end() ? nullptr : &*found;
}

void UnrealObject::fail(const std::string& key, const std::string& cause) const {
  throw InputError(fmt::format("{}:{}: {}: {}", file.string(), properties.at(key).line, key, cause));
}

std::vector<UnrealObject> parse_unreal_actors(const Path& file, std::string_view text) {
  ActorParser parser(file);
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    parser.read_line(strings::strip(text.substr(0, end)));
    text.remove_prefix(std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return parser.finish();
}

}  // namespace lightproof::internal
