// An outcome says how one configuration of a method fares in one shot.
#pragma once

#include <map>

#include "analysis/statistics.h"

namespace lightproof::internal {

struct Outcome {
  ErrorStatistics errors;
  double flip = 0, visible_share = 0;  // Both figures are for one run.
  double rays = 0, lights_weighted = 0, frame_ms = 0;
  std::vector<std::string> warnings;
  // If lights were edited, the true image's total luminance changed by this share.
  std::optional<double> truth_change;
  // For each cause that was still on, these assignments are its remedy.
  std::map<std::string, std::vector<std::string>> remedies;
  Image picture;  // This is one run of the whole picture, with its emission, at a size that suits a page.
};

// This names a figure of an outcome as reports do. Less is better.
struct OutcomeFigure {
  std::string name;
  double (*of)(const Outcome&);
};
std::span<const OutcomeFigure> error_figures();
std::span<const OutcomeFigure> cost_figures();
// Returns null if the name is neither an error's nor a cost's.
const OutcomeFigure* find_figure(std::string_view name);

// Returns the worst of each figure over several shots, since a level must look right and run fast in all of them.
Outcome worst_of(std::span<const Outcome> outcomes);

}  // namespace lightproof::internal
