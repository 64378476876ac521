// A condition compares a named figure with a number. Gates and budgets are written as conditions.
#pragma once

#include <string>

namespace lightproof::internal {

struct Condition {
  // Throws InputError if the text is malformed. The error names the option and gives the example.
  static Condition parse(const std::string& text, const char* option, const std::string& example);

  bool holds_for(double value) const { return value == limit ? or_equal : (value > limit) == above; }

  std::string figure;
  bool above = true;
  bool or_equal = false;
  double limit = 0;
};

}  // namespace lightproof::internal
