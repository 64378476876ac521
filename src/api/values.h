// This function turns the library's reports into the values that callers get.
#pragma once

#include "lightproof/study.h"
#include "report/report.h"

namespace lightproof::internal {

inline Findings to_findings(const Report& report, std::vector<std::string> summary) {
  return {.report = Value::parse(report_text(report)), .summary = std::move(summary)};
}

}  // namespace lightproof::internal
