// Errors, and help for those who misspell a name.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lightproof {

// The user's files or options are at fault. Any other exception is a failure while running.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A sentence that offers the known name nearest to `given` or, if none is near, lists them all.
std::string suggest(std::string_view given, const std::vector<std::string>& known);

}  // namespace lightproof
