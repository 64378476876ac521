#include "io/obj/obj_outline.h"

#include <fmt/format.h>

#include <unordered_map>

#include "core/error.h"
#include "io/assimp/assimp_common.h"
#include "io/obj/obj_statements.h"

namespace lightproof::internal {
namespace {

class ObjOutliner {
 public:
  explicit ObjOutliner(Path file) : file_(std::move(file)) {}

  ObjOutline run() {
    const std::string text = read_text(file_);
    outline_.geometry.reserve(text.size() + text.size() / 16);
    // Assimp refuses a file that is very short.
    outline_.geometry = "# This is the geometry alone.\n";
    for_each_obj_statement(text, [&](const ObjStatement& statement) { read(statement); });
    if (outline_.parts.empty())
      throw InputError(file_.string() + ": has no faces, and points and free-form surfaces are not rendered");
    return std::move(outline_);
  }

 private:
  void read(const ObjStatement& statement) {
    const std::string_view keyword = statement.keyword;
    if (keyword == "v" || keyword == "vt" || keyword == "vn") {
      add_vertex(statement);
    } else if (keyword == "f" || keyword == "fo" || keyword == "l" || keyword == "p") {
      add_element(statement);
    } else if (keyword == "usemtl" && statement.rest != material_) {
      material_ = statement.rest;
      next_owner_ = next_owner_.value_or(object_);
    } else if (keyword == "mtllib" && !statement.rest.empty()) {
      outline_.libraries.emplace_back(statement.rest);
    } else if (keyword == "g" && statement.rest != group_) {
      group_ = statement.rest;
      add_object(group_, group_);
    } else if (keyword == "o" && !statement.rest.empty()) {
      enter_object(statement.rest);
    } else if (keyword == "surf" || keyword == "curv") {
      outline_.has_free_forms = true;
    }
  }

  void add_object(std::string_view key, std::string_view name) {
    object_ = outline_.objects.size();
    outline_.objects.emplace_back(bare_name(name));
    objects_.emplace(key, object_);
    next_owner_ = object_;
  }

  // Objects are told apart by their first word, as in Assimp, since the division into meshes sets a scene's hash.
  void enter_object(std::string_view name) {
    std::string_view rest = name;
    const std::string key(take_model_word(rest));
    const auto found = objects_.find(key);
    if (found == objects_.end()) {
      add_object(key, name);
    } else {
      object_ = found->second;
    }
  }

  // Assimp passes over a vertex with an unusual count of numbers, which would shift all the later indices.
  void add_vertex(const ObjStatement& statement) {
    const std::string_view numbers = statement.rest.substr(0, statement.rest.find('#'));
    std::string_view rest = numbers;
    size_t count = 0;
    size_t length = 0;
    for (std::string_view word = take_model_word(rest); !word.empty(); word = take_model_word(rest)) {
      if (++count <= 6) length = numbers.size() - rest.size();
    }
    const bool uv = statement.keyword == "vt";
    const bool position = statement.keyword == "v";
    if (uv ? count < 1 || count > 3 : count < 3 || (position && (count == 5 || count > 7))) {
      throw InputError(fmt::format("{}: line {}: \"{}\" cannot have {} numbers", file_.string(), statement.line,
                                   statement.keyword, count));
    }
    std::string& out = outline_.geometry;
    out.append(statement.keyword).push_back(' ');
    // Assimp does not count a number that starts with its point.
    char previous = ' ';
    for (const char c : numbers.substr(0, length)) {
      if (c == '.' && (previous == ' ' || previous == '\t')) out.push_back('0');
      out.push_back(previous = c);
    }
    out.append(count == 1 ? " 0\n" : "\n");
  }

  void add_element(const ObjStatement& statement) {
    if (outline_.objects.empty()) add_object("", "");
    if (const std::optional<size_t> owner = std::exchange(next_owner_, {})) {
      outline_.geometry += fmt::format("g {}\n", outline_.parts.size());
      outline_.parts.push_back({*owner, material_});
    }
    outline_.geometry.append({statement.keyword.front(), ' '})
        .append(statement.rest.substr(0, statement.rest.find('#')))
        .push_back('\n');
  }

  Path file_;
  ObjOutline outline_;
  std::unordered_map<std::string, size_t> objects_;
  std::string group_, material_;
  size_t object_ = 0;
  std::optional<size_t> next_owner_;  // If this is set, the next face starts a part of this object.
};

}  // namespace

ObjOutline outline_obj(const Path& file) { return ObjOutliner(file).run(); }

}  // namespace lightproof::internal
