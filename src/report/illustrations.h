// This file makes the pictures of a study's page that need the scene.
#pragma once

#include "analysis/study.h"
#include "report/report.h"

namespace lightproof::internal {

// The result is merged into the page's data. The scene's viewport is that of the pictures, and the study has no images.
Report illustrate(const Experiment& experiment, const Study& study);

// Returns a shot's thumbnails, for the page that ranks the shots.
Report shot_pictures(const Study& study, const Image& truth, double ev100);

}  // namespace lightproof::internal
