// This file reports what a sweep found.
#pragma once

#include "analysis/sweep.h"
#include "report/report.h"

namespace lightproof::internal {

// `fixed` holds the user's changes from the default preset, each NAME=VALUE; the best point's settings include them.
Report make_sweep_report(const SweepPlan& plan, std::span<const SweepPoint> points,
                         const std::vector<std::string>& fixed);

std::string sweep_csv(const Report& report);
// Returns the best settings as a console file, which suits DefaultEngine.ini and which Lightproof can read back.
std::string sweep_ini(const Report& report);
std::string sweep_summary(const Report& report);

}  // namespace lightproof::internal
