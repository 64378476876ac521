// This file adds a study's findings to a comparison's report.
#pragma once

#include "analysis/study.h"
#include "report/report.h"

namespace lightproof::internal {

// Adds the ledger, the lights that matter most, the advice, the errors over time, and the costs.
void add_study(const Study& study, const Scene& scene, Report& report);

// These two list every light.
Report all_lights(const Study& study, const Scene& scene);
std::string lights_csv(const Study& study, const Scene& scene);

}  // namespace lightproof::internal
