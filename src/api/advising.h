// This file tries advice in every shot of a study, decides what holds, and then tries all of that together.
#pragma once

#include "analysis/study.h"
#include "api/shot.h"

namespace lightproof::internal {

// Fills in the `advice` and `fixes` of each shot's study. All the studies get the same advice, in the same order.
// Returns a warning for each piece that could not be tried.
std::vector<std::string> advise(std::span<Shot> shots, const ChosenMethod& method, int most_advice,
                                std::span<Study> studies);

}  // namespace lightproof::internal
