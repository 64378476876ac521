// A comparison of a named figure with a number, as gates and budgets are written.
#pragma once

#include <string>

namespace lightproof::internal {

struct Condition {
  // Throws InputError, which names the option and gives the example.
  static Condition parse(const std::string& text, const char* option, const std::string& example);

  bool holds_for(double value) const { return value == limit ? or_equal : (value > limit) == above; }

  std::string figure;
  bool above = true;
  bool or_equal = false;
  double limit = 0;
};

}  // namespace lightproof::internal
