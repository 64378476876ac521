// This file turns the studies of a sample's three parts into one of the full-size frame.
#pragma once

#include "analysis/study.h"

namespace lightproof::internal {

// `study` is of the windows, and has its overview. Its images and maps stay those of the windows.
void estimate_whole_frame(Truths truths, const Study& highlights, Study& study);

}  // namespace lightproof::internal
