// This file turns FBX's animation curves, which each drive one number, into Tracks.
#pragma once

#include "io/fbx/fbx_document.h"

namespace lightproof::internal {

// A curve is a cubic Hermite spline through its knots. Two knots at one time make a jump. Slopes are per second.
struct FbxKnot {
  double time_s = 0;
  double value = 0;
  double slope_in = 0, slope_out = 0;
};
using FbxCurve = std::vector<FbxKnot>;

// Returns no knots if the curve has no keys.
FbxCurve read_fbx_curve(const FbxObject& curve, double ticks_per_s);

// Returns the track whose components follow the curves exactly, wherever their keys lie. No curve may be empty.
Track merge_fbx_curves(const std::vector<FbxCurve>& curves);

}  // namespace lightproof::internal
