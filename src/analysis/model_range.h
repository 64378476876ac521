// The model's range says how far a study's findings move when our guesses about the engine take other plausible values.
#pragma once

#include "analysis/ledger.h"

namespace lightproof::internal {

struct Span {
  void include(double value) { *this = {min(low, value), max(high, value)}; }

  double low = 0, high = 0;
};

struct ModelRange {
  struct OneGuess {
    const SettingInfo* setting = nullptr;
    Span energy_bias;  // The other guesses keep their values.
  };

  Span energy_bias;
  std::vector<Span> shares;  // Each entry of the ledger has one.
  // The same cause is the largest with every guess at its darker end, and with every guess at its brighter end.
  bool keeps_largest_cause = true;
  std::vector<OneGuess> guesses;  // These are the guesses that were tried. The one that matters most comes first.
};

// Only the `guesses` whose causes matter in this ledger are varied. `study_work` is what the study has cost, in whole
// frames, of which this takes at most about a fifth.
ModelRange measure_model_range(const Experiment& experiment, std::span<const SettingInfo* const> guesses,
                               const Ledger& ledger, double typical_luminance, double study_work);

}  // namespace lightproof::internal
