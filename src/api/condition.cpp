#include "api/condition.h"

#include <fmt/format.h>

#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>

#include "core/error.h"

namespace lightproof::internal {

Condition Condition::parse(const std::string& text, const char* option, const std::string& example) {
  const auto malformed = [&] {
    return InputError(fmt::format("a condition must be like '{}', not \"{}\"", example, text), option);
  };
  const size_t sign = text.find_last_of("<>");
  if (sign == std::string::npos) throw malformed();
  Condition condition{boost::trim_copy(text.substr(0, sign)), text[sign] == '>', text[sign + 1] == '='};
  const std::string number = boost::trim_copy(text.substr(sign + (condition.or_equal ? 2 : 1)));
  const char* const end = number.data() + number.size();
  const auto parsed = std::from_chars(number.data(), end, condition.limit);
  if (parsed.ec != std::errc() || parsed.ptr != end || !std::isfinite(condition.limit)) throw malformed();
  return condition;
}

}  // namespace lightproof::internal
