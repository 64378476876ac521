// This file says which of a study's findings hold whatever we have guessed about the engine.
#pragma once

#include "analysis/study.h"
#include "report/report.h"

namespace lightproof::internal {

// Adds `model_range`, and a range to each entry of the report's ledger.
void add_model_range(const Study& study, Report& report);

}  // namespace lightproof::internal
