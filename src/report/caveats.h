// Caveats say what a reader must know before believing a report's figures.
#pragma once

#include "report/report.h"

namespace lightproof::internal {

// These sentences open the verdict, since they say that its figures are not of what the reader takes them to be.
std::vector<std::string> opening_caveats(const Report& report);

// These sentences follow the headline, and qualify it.
std::vector<std::string> later_caveats(const Report& report);

}  // namespace lightproof::internal
