// This file ranks the shots of one study, and sums up the advice that was tried in all of them.
#pragma once

#include "report/report.h"

namespace lightproof::internal {

// Each of `shots` is a shot's own finished report, with its "shot" and its "folder".
Report make_shots_report(std::span<const Report> shots, const std::string& subject,
                         const std::vector<std::string>& warnings);

std::vector<std::string> shots_summary(const Report& report);

}  // namespace lightproof::internal
