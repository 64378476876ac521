// This file finds where the blamed lights are, in the image and on a plan of the level, and pictures what each lights.
#pragma once

#include "analysis/study.h"
#include "report/report.h"

namespace lightproof::internal {

// Returns a page's `plan`, and its `marks` by the lights' indices. The viewport must be the whole picture or a crop.
Report mark_lights(const Experiment& experiment, const Study& study);

}  // namespace lightproof::internal
