// --fail-if: conditions on a report that fail a CI job.
#pragma once

#include "cli/command.h"
#include "report/report.h"

namespace lightproof {

// What is known of the reports before the work starts.
struct GateScope {
  std::vector<std::string> regions;
  std::vector<std::string> causes;  // of the ledgers; none for a comparison
  std::optional<int> runs;
};

class Gates {
 public:
  void define(const Command& command);
  bool empty() const { return conditions_.empty(); }

  // Throws InputError at a condition that cannot be understood, or whose figure the reports will lack. Call it before
  // any long work.
  void check(const GateScope& scope) const;
  // Says which conditions hold in any of the reports, which are a sequence's frames if there are several. Unless one
  // surely holds, it throws InputError for one whose figure is missing, or whose limit lies within the figure's
  // interval.
  ExitStatus judge(std::span<const Report> reports) const;

 private:
  std::vector<std::string> conditions_;
};

}  // namespace lightproof
