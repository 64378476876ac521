// This file turns the studies of a sample's windows and of its overview into one of the full-size frame.
#pragma once

#include "analysis/study.h"

namespace lightproof::internal {

// `study` is of the windows of `sample`, and has its overview. Its images and maps stay those of the windows.
void estimate_whole_frame(const Viewport& sample, int overview_stride, Truths truths, Study& study);

}  // namespace lightproof::internal
