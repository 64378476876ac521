#include "report/csv.h"

#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

namespace lightproof::internal {
namespace {

std::string csv_cell(const Report& cell) {
  if (cell.is_null()) return "";
  if (cell.is_boolean()) return cell.get<bool>() ? "1" : "0";
  if (cell.is_number()) return fmt::format("{:.7g}", cell.get<double>());
  std::string text = cell;
  if (text.find_first_of("=+-@\t\r") == text.find_first_not_of(" \n") && !text.empty()) text.insert(0, "'");
  // Where a comma is the decimal mark, a spreadsheet splits at semicolons.
  if (text.find_first_of("\",;\t\r\n") == std::string::npos) return text;
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string csv_row(const std::vector<Report>& cells) {
  std::vector<std::string> texts(cells.size());
  std::ranges::transform(cells, texts.begin(), csv_cell);
  return fmt::format("{}\n", fmt::join(texts, ","));
}

}  // namespace lightproof::internal
