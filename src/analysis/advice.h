// What to change, each with what came of trying it.
#pragma once

#include "analysis/blame.h"
#include "analysis/experiment.h"

namespace lightproof::internal {

// Each piece of advice is tried for this many runs.
inline constexpr int kAdviceRuns = 4;

// What a piece of advice would change.
struct Proposal {
  std::string
      problem;  // a cause of the ledger, "noise", "darkness", "hidden_lights", "sunk_lights" or "needless_range"
  std::string title;
  std::vector<std::string> assignments;
  std::vector<int> lights;  // the worst first
  std::function<void(const LightBlame&, Light&)> edit;
};

struct Advice {
  Proposal proposal;
  Outcome after;
  std::optional<double> truth_change;      // in total luminance, if it edits lights
  std::vector<std::string> better, worse;  // the names of the figures that it clearly moves
  double gain = 0;                         // how much it helps, less what it harms; above 0 if it is worth taking
};

// Those that seem to matter most come first.
std::vector<Proposal> propose(const ErrorStatistics& errors, const Ledger& ledger, std::span<const LightBlame> lights,
                              const BroadRemedies& broad);

// Fills in which figures moved, and the gain. `before` is the outcome of the same runs with no change.
void weigh_advice(const Outcome& before, Advice& advice);

// `before` is the outcome of the same runs with no change.
Advice try_out(const Proposal& proposal, const Experiment& experiment, const Image& truth,
               std::span<const LightBlame> lights, const Outcome& before, const Progress& progress);

}  // namespace lightproof::internal
