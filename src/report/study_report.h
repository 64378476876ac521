// What a study adds to a comparison's report.
#pragma once

#include "analysis/study.h"
#include "report/report.h"

namespace lightproof::internal {

// The ledger, the lights that matter most, the advice, the errors over time, and the costs.
void add_study(const Study& study, const Scene& scene, Report& report);

// Every light.
std::string lights_csv(const Study& study, const Scene& scene);

}  // namespace lightproof::internal
