// This file puts a report into plain words.
#pragma once

#include "report/report.h"

namespace lightproof::internal {

// Fills in `findings`, a list of sentences with the headline first, and `verdict`, which is all of them.
void add_verdict(Report& report);

// Returns at most nine lines, for a terminal.
std::vector<std::string> report_summary(const Report& report);

}  // namespace lightproof::internal
