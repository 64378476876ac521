#include "io/obj/mtl_library.h"

#include <OpenImageIO/strutil.h>
#include <fmt/format.h>

#include <ranges>

#include "io/assimp/assimp_common.h"
#include "io/obj/obj_statements.h"

namespace lightproof::internal {
namespace {

std::string loose_mtl_name(std::string_view name) { return OIIO::Strutil::lower(bare_name(without_obj_comment(name))); }

// Blanks both part a list and lie within names, so a name runs to its closing quote or to its extension.
std::vector<std::string> split_mtl_list(const Path& model, std::string_view list) {
  if (std::error_code ignored; std::filesystem::is_regular_file(resolve_beside(model, std::string(list)), ignored))
    return {std::string(list)};
  std::vector<std::string> names;
  for (list = without_obj_comment(list); !list.empty(); list = OIIO::Strutil::trimmed_whitespace(list)) {
    std::string_view rest = list;
    std::string_view word = take_model_word(rest);
    size_t length = word.size();
    const bool quoted = list.starts_with('"') || list.starts_with('\'');
    if (const size_t close = quoted ? list.find(list.front(), 1) : 0; quoted && close != std::string_view::npos) {
      length = close + 1;
    } else {
      while (!word.empty() && !OIIO::Strutil::iends_with(word, ".mtl")) word = take_model_word(rest);
      if (!word.empty()) length = list.size() - rest.size();
    }
    names.emplace_back(bare_name(list.substr(0, length)));
    list.remove_prefix(length);
  }
  return names;
}

}  // namespace

MtlLibrary::MtlLibrary(const Path& model, const std::vector<std::string>& lists, const ImportTarget& target) {
  // The first definition wins. Within a list that is the first library's, but a later list replaces an earlier one.
  for (const std::string& list : std::views::reverse(lists)) {
    for (const std::string& name : split_mtl_list(model, list)) {
      const Path file = find_beside(model, name);
      if (file.empty()) missing_.push_back(name);
      if (!file.empty()) read(file);
    }
  }
  // A model and its library are often renamed together.
  const Path namesake = missing_.empty() ? Path() : find_beside(model, model.stem().string() + ".mtl");
  if (!namesake.empty() && !files_.contains(namesake)) {
    read(namesake);
    warn_of_model(model, target,
                  fmt::format("its material library {} is missing, so {} was read", missing_.back(),
                              namesake.filename().string()));
    missing_.pop_back();
  }
  target.scene.files.insert(files_.begin(), files_.end());
}

void MtlLibrary::read(const Path& file) {
  const auto [entry, is_new] = files_.insert(file);
  if (!is_new) return;
  const Path* stored = &*entry;
  MtlDefinition* current = nullptr;
  for_each_obj_statement(read_text(file), [&](const ObjStatement& statement) {
    if (statement.keyword != "newmtl") {
      if (current != nullptr)
        current->statements.push_back({std::string(statement.keyword), std::string(statement.rest), statement.line});
      return;
    }
    const std::string name(statement.rest);
    MtlDefinition*& known = by_name_[name];
    if (known == nullptr) {
      known = &definitions_.emplace_back(MtlDefinition{stored, name});
      by_loose_name_.emplace(loose_mtl_name(name), known);
    }
    current = known->file == stored ? known : nullptr;
  });
}

const MtlDefinition* MtlLibrary::find(const std::string& name) const {
  for (const std::string& exact : {name, std::string(bare_name(without_obj_comment(name)))}) {
    if (const auto found = by_name_.find(exact); found != by_name_.end()) return found->second;
  }
  const auto found = by_loose_name_.find(loose_mtl_name(name));
  return found == by_loose_name_.end() ? nullptr : found->second;
}

}  // namespace lightproof::internal
