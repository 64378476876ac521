// The exceptions that a caller can act on. Any other exception is a failure while running, such as a full disk.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lightproof {

// The caller's files or options are at fault.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message, const char* option = "")
      : std::runtime_error(message), option_(option) {}

  // Names the field of an options struct that is at fault or would help, and is empty if there is none.
  std::string_view option() const { return option_; }

 private:
  const char* option_;
};

// Context::should_cancel asked for the work to stop.
class Cancelled : public std::exception {
 public:
  const char* what() const noexcept override { return "the work was cancelled"; }
};

// Returns a sentence that offers the known name nearest to `given` or, if none is near, lists them all.
std::string suggest(std::string_view given, const std::vector<std::string>& known);

}  // namespace lightproof
