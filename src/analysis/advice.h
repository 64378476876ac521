// This file proposes what to change, and measures what comes of trying each proposal.
#pragma once

#include "analysis/blame.h"
#include "analysis/experiment.h"

namespace lightproof::internal {

// Each piece of advice is tried for this many runs.
inline constexpr int kAdviceRuns = 4;

// A proposal says what a piece of advice would change.
struct Proposal {
  // The problem is a cause of the ledger, "noise", "darkness", "hidden_lights", "sunk_lights" or "needless_range".
  std::string problem;
  std::string title;
  std::vector<std::string> assignments;
  std::vector<int> lights;  // The worst light comes first.
  std::function<void(const LightBlame&, Light&)> edit;
};

struct Advice {
  Proposal proposal;
  Outcome after;
  // If the advice edits lights, the true image's total luminance changes by this share.
  std::optional<double> truth_change;
  std::vector<std::string> better, worse;  // These name the figures that the advice clearly moves.
  double gain = 0;  // The gain is the help less the harm. It is above 0 if the advice is worth taking.
};

// Returns the proposals, with those that seem to matter most first.
std::vector<Proposal> propose(const ErrorStatistics& errors, const Ledger& ledger, std::span<const LightBlame> lights,
                              const BroadRemedies& broad);

// Fills in which figures moved, and the gain. `before` is the outcome of the same runs with no change.
void weigh_advice(const Outcome& before, Advice& advice);

// `before` is the outcome of the same runs with no change.
Advice try_out(const Proposal& proposal, const Experiment& experiment, const Image& truth,
               std::span<const LightBlame> lights, const Outcome& before, const Progress& progress);

}  // namespace lightproof::internal
