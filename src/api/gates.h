// Gates are conditions on a report that fail a CI job.
#pragma once

#include "lightproof/study.h"
#include "report/report.h"

namespace lightproof::internal {

// The scope is what is known of the reports before the work starts.
struct GateScope {
  std::vector<std::string> regions;
  std::vector<std::string> causes;  // A comparison has no causes.
  std::optional<int> runs;
};

// Throws InputError at a condition that cannot be understood, or whose figure the reports will lack. Call it before any
// long work.
void check_gates(std::span<const std::string> conditions, const GateScope& scope);

// Notes which conditions hold in any of the reports, which are a sequence's frames or several methods' studies. A
// condition is undecided if its figure is missing, or if its limit lies within the figure's interval.
void judge_gates(std::span<const std::string> conditions, std::span<const Report> reports, Findings& findings);

}  // namespace lightproof::internal
