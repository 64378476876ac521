// --fail-if: conditions on a report that fail a CI job.
#pragma once

#include "cli/command.h"
#include "report/report.h"

namespace lightproof {

class Gates {
 public:
  void define(const Command& command);

  // Throws InputError at a condition that cannot be understood, so call it before any long work.
  void check_syntax() const;
  // Says which conditions hold. One on a figure that the report lacks is an InputError, never a pass.
  ExitStatus judge(const Report& report) const;

 private:
  std::vector<std::string> conditions_;
};

}  // namespace lightproof
