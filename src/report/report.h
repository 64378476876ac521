// What `compare` and `study` tell their user: report.json, report.html, and a few lines for the terminal.
#pragma once

#include <nlohmann/json.hpp>

#include "analysis/comparison.h"

namespace lightproof {

inline constexpr int kReportFormatVersion = 1;

// The contents of report.json. The page and the summary are made from it, so the three cannot disagree.
using Report = nlohmann::ordered_json;

// Commands add what they know of the inputs. docs/formats.md lists the keys.
Report make_report(const Comparison& comparison, Int2 size);

std::string report_text(const Report& report);
std::string report_summary(const Report& report);

// One file, which needs no network.
std::string report_page(const Report& report, const Image& reference, const Image& test, const ErrorStatistics& errors,
                        double ev100);

}  // namespace lightproof
