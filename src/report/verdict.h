// This file puts a report into plain words.
#pragma once

#include "report/report.h"

namespace lightproof::internal {

// Fills in `findings`, a list of sentences with the headline first, and `verdict`, which is all of them.
void add_verdict(Report& report);

// Says what the most helpful advice does, what was rejected for taking light, and what all of it does together.
std::vector<std::string> advice_sentences(const Report& report, size_t most);

// Returns at most a dozen lines, for a terminal.
std::vector<std::string> report_summary(const Report& report);

}  // namespace lightproof::internal
