// A report holds what `compare`, `study` and `sweep` tell their user. The page and the summary are made from the JSON,
// so the three cannot disagree. docs/formats.md lists the keys.
#pragma once

#include <nlohmann/json.hpp>

#include "analysis/comparison.h"
#include "analysis/outcome.h"
#include "analysis/timeline.h"

namespace lightproof::internal {

inline constexpr int kReportFormatVersion = 2;

using Report = nlohmann::ordered_json;

// Commands add what they know of the inputs, and then the verdict.
Report make_report(Int2 size);
Report make_report(const Comparison& comparison, Int2 size);

Report to_report(const Estimate& estimate);
Report to_report(const ErrorStatistics& errors);
Report to_report(const Outcome& outcome);
Report to_report(const OverTime& over_time);
template <class T>
Report to_report(const std::optional<T>& value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value ? Report(*value) : Report();
  } else {
    return value ? to_report(*value) : Report();
  }
}

std::string report_text(const Report& report);

}  // namespace lightproof::internal
