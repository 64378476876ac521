// This file adds a study's findings to a comparison's report.
#pragma once

#include "analysis/study.h"
#include "report/report.h"

namespace lightproof::internal {

// The JSON and the page list this many of the worst lights by each measure. The CSV lists them all.
inline constexpr size_t kListedLights = 40;

// Adds the ledger, the lights that matter most, the advice, the errors over time, and the costs.
void add_study(const Study& study, const Scene& scene, Report& report);

// Returns the indices of the worst `count` lights by each of lost light, noise and wasted samples.
std::vector<size_t> worst_lights(const std::vector<LightBlame>& lights, size_t count);

// These two list every light.
Report all_lights(const Study& study, const Scene& scene);
std::string lights_csv(const Study& study, const Scene& scene);

}  // namespace lightproof::internal
