// This file formats numbers and settings for a report.
#pragma once

#include <string>

namespace lightproof::internal {

// Returns the size of a share in hundredths, to two or three significant digits.
std::string points(double share);
inline std::string percent(double share) { return points(share) + '%'; }
inline std::string signed_percent(double share) { return (share < 0 ? "-" : "+") + percent(share); }
// Returns words such as "3.1% too dark".
inline std::string too_much(double bias) { return percent(bias) + (bias < 0 ? " too dark" : " too bright"); }

// Returns NAME=VALUE as a line of an .ini file.
std::string console_line(const std::string& assignment);

}  // namespace lightproof::internal
