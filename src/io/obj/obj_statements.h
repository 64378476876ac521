// OBJ and MTL files are both lists of statements: a keyword, and the rest of its line.
#pragma once

#include <functional>
#include <string_view>

namespace lightproof::internal {

struct ObjStatement {
  std::string_view keyword;  // This is in lower case.
  std::string_view rest;     // This has no blanks at its ends. It keeps any comment, since names may hold a "#".
  size_t line = 0;
};

// Visits every statement but comments. A statement's text lasts only as long as its visit.
void for_each_obj_statement(std::string_view text, const std::function<void(const ObjStatement&)>& visit);

// Cuts the comment from a name. 3ds Max numbers its names as in "Material #25", which is no comment.
std::string_view without_obj_comment(std::string_view name);

}  // namespace lightproof::internal
