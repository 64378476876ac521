// This file reports on a calibration: as JSON, as an .ini file, in words and in pictures.
#pragma once

#include "calibration/calibration.h"
#include "report/report.h"

namespace lightproof::internal {

// `settings` are those that the fit started from. The report must already describe the job and its captures.
void add_calibration(const calibration::Calibration& fit, const Configuration& settings, Report& report);

std::vector<std::string> calibration_summary(const Report& report);
Report calibration_pictures(const calibration::Calibration& fit, const calibration::CapturedLight& captured, Int2 size);

}  // namespace lightproof::internal
