#include "report/model_range_report.h"

#include <algorithm>

namespace lightproof::internal {
namespace {

// Below this share, a bias in the total is of no concern.
constexpr double kSlight = 0.005;

// A finding holds if the effect keeps its sign throughout the range, and is never much less than slight.
bool holds(double value, const Span& span) { return value < 0 ? span.high < -kSlight / 2 : span.low > kSlight / 2; }

Report findings_of(const Study& study, const ModelRange& range) {
  Report findings = Report::array();
  const auto add = [&](const std::string& about, const std::string& text, bool does_hold) {
    findings.push_back({{"about", about}, {"text", text}, {"holds", does_hold}});
  };
  const double bias = study.comparison.errors.energy_bias.value;
  if (abs(bias) > kSlight) {
    add("energy_bias", bias < 0 ? "the image is too dark" : "the image is too bright", holds(bias, range.energy_bias));
  } else {
    add("energy_bias", "the total light is right", max(-range.energy_bias.low, range.energy_bias.high) < 2 * kSlight);
  }
  const std::vector<LedgerEntry>& entries = study.ledger.entries;
  const LedgerEntry& largest =
      *std::ranges::max_element(entries, {}, [](const LedgerEntry& e) { return abs(e.share.value); });
  const auto counts = [](const LedgerEntry& e) { return e.cause.is_on && abs(e.share.value) > kSlight; };
  if (counts(largest)) add("largest_cause", "the largest cause is " + largest.cause.title, range.keeps_largest_cause);
  for (size_t i = 0; i < entries.size(); ++i) {
    const double share = entries[i].share.value;
    if (counts(entries[i]))
      add(entries[i].cause.name, entries[i].cause.title + (share < 0 ? " loses light" : " adds light"),
          holds(share, range.shares[i]));
  }
  return findings;
}

}  // namespace

void add_model_range(const Study& study, Report& report) {
  report["model_range"] = nullptr;
  if (!study.model_range) return;
  const ModelRange& range = *study.model_range;
  for (size_t i = 0; i < range.shares.size(); ++i)
    report["ledger"][i]["model_range"] = {{"low", range.shares[i].low}, {"high", range.shares[i].high}};
  Report guesses = Report::array();
  for (const auto& [setting, bias] : range.guesses) {
    const Guess guess = setting->guess.value_or(Guess());
    guesses.push_back({{"setting", setting->name},
                       {"low", guess.low},
                       {"high", guess.high},
                       {"reason", guess.reason},
                       {"energy_bias_low", bias.low},
                       {"energy_bias_high", bias.high}});
  }
  // The ledger's shares add up to the bias only to within their rounding.
  Span bias = range.energy_bias;
  bias.include(study.comparison.errors.energy_bias.value);
  report["model_range"] = {
      {"low", bias.low}, {"high", bias.high}, {"findings", findings_of(study, range)}, {"guesses", guesses}};
}

}  // namespace lightproof::internal
