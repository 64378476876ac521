#include "io/obj/obj_statements.h"

#include <OpenImageIO/strutil.h>

#include <algorithm>

#include "io/assimp/assimp_common.h"

namespace lightproof::internal {

void for_each_obj_statement(std::string_view text, const std::function<void(const ObjStatement&)>& visit) {
  std::string joined;
  for (size_t number = 1; !text.empty(); ++number) {
    std::string_view line(text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
    line = OIIO::Strutil::trimmed_whitespace(line);
    // A comment may end in a Windows folder, and is never continued.
    if (line.starts_with('#')) continue;
    const bool continues = line.ends_with('\\');
    if (continues || !joined.empty()) {
      joined.append(line.substr(0, line.size() - (continues ? 1 : 0))).push_back(' ');
      if (continues && !text.empty()) continue;
      line = joined;
    }
    std::string keyword(take_model_word(line));
    for (char& c : keyword) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    if (!keyword.empty()) visit({keyword, OIIO::Strutil::trimmed_whitespace(line), number});
    joined.clear();
  }
}

std::string_view without_obj_comment(std::string_view name) {
  for (size_t i = 1; i < name.size(); ++i) {
    const bool numbers = i + 1 < name.size() && name[i + 1] >= '0' && name[i + 1] <= '9';
    if (name[i] == '#' && (name[i - 1] == ' ' || name[i - 1] == '\t') && !numbers)
      return OIIO::Strutil::trimmed_whitespace(name.substr(0, i));
  }
  return name;
}

}  // namespace lightproof::internal
