// This file proposes what to change, and weighs what came of trying it.
#pragma once

#include "analysis/blame.h"
#include "analysis/outcome.h"

namespace lightproof::internal {

// A proposal says what a piece of advice would change.
struct Proposal {
  // Returns the title, with the number of lights if it edits any.
  std::string wording() const;

  // The problem is a cause of the ledger, "noise", "darkness", "hidden_lights", "sunk_lights" or "needless_range".
  std::string problem;
  std::string title;
  Change change;                   // The worst light's edit comes first.
  double stake = 0;                // This is a rough figure for the relative error that it could mend.
  std::vector<int> spared_lights;  // These were left out, since their edits would take light from some shot.
};

// A piece of advice is a proposal, and what came of it in one shot.
struct Advice {
  bool helps() const { return is_accepted && gain > 0; }

  Proposal proposal;
  Outcome after;
  int runs = 0;
  std::vector<std::string> better, worse;  // These name the figures that the advice clearly moves.
  double gain = 0;                         // The gain is the help less the harm.
  // The last two fields are the verdict of all the shots together.
  std::vector<std::string> darkens;  // It would take real light from the shots with these names.
  bool is_accepted = false;
};

// `spare_channels` are lighting channels that no surface is on.
std::vector<Proposal> propose(const ErrorStatistics& errors, const Ledger& ledger, std::span<const LightBlame> lights,
                              const BroadRemedies& broad, uint8_t spare_channels);
// Joins several shots' proposals for the same problem, and returns them with those that seem to matter most first.
std::vector<Proposal> join_proposals(std::span<const Proposal> proposals);
// Returns all the changes as one. Where they disagree on a setting, the first one's value is taken.
Change combine(std::span<const Change> changes);

// Fills in which figures moved, and the gain. `before` is the outcome of the same runs with no change.
void weigh_advice(const Outcome& before, Advice& advice);

}  // namespace lightproof::internal
