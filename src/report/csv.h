// This file writes tables for spreadsheets.
#pragma once

#include "report/report.h"

namespace lightproof::internal {

// Each cell is text, a number, a truth value or null. Text that a spreadsheet would run as a formula gets an
// apostrophe in front.
std::string csv_row(const std::vector<Report>& cells);

}  // namespace lightproof::internal
