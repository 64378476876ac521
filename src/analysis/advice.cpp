#include "analysis/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace lightproof::internal {
namespace {

// Below this, an error is not worth anyone's time.
constexpr double kSlight = 0.005;

// The worst twentieth counts for less than the typical pixel, since it is a smaller part of the picture.
constexpr double kWorstWeight = 0.25;

double weighed_noise(const ErrorStatistics& errors) {
  const Quantiles noise = errors.typical.value_or(TypicalErrors()).noise.value_or(Quantiles());
  return noise.median + kWorstWeight * noise.p95;
}

// A criterion is a figure that advice is judged by.
// Frame time is not one, since it wavers by more than most advice changes it.
struct Criterion {
  const char* figure;
  double least_change;  // A change must exceed this to be more than a few runs' noise, and worth a mention.
  double weight;        // This weighs a change in an error, or the relative change in a cost.
  bool is_cost = false;
};
constexpr std::array<Criterion, 9> kCriteria{{{"abs_energy_bias", 0.005, 1},
                                              {"typical_bias", 0.005, 1},
                                              {"typical_bias_p95", 0.02, kWorstWeight},
                                              {"typical_noise", 0.002, 1},
                                              {"typical_noise_p95", 0.005, kWorstWeight},
                                              {"visible_share", 0.01, 0.25},
                                              {"flip", 0.003, 0.25},
                                              {"rays", 0.01, 0.05, true},
                                              {"lights_weighted", 0.1, 0.05, true}}};

// `edit_for(blame)` gives the edit that mends a light, or nothing if the light is not at fault.
template <class EditFor>
Proposal content_fault(std::span<const LightBlame> lights, double noise, Proposal proposal, EditFor edit_for) {
  double lost = 0;
  double noise_share = 0;
  double wasted = 0;
  for (int i = 0; i < std::ssize(lights); ++i) {
    const std::optional<LightEdit> edit = edit_for(lights[i]);
    if (!edit) continue;
    proposal.change.edits.emplace_back(*edit).light = i;
    lost += max(lights[i].energy_lost.value, 0.0);
    noise_share += lights[i].noise_share;
    wasted += lights[i].wasted_share;
  }
  std::ranges::stable_sort(proposal.change.edits, std::greater(), [&](const LightEdit& edit) {
    return std::pair(lights[edit.light].wasted_share, lights[edit.light].sample_share);
  });
  proposal.stake = lost + noise * sqrt(noise_share) * 0.5 + 0.1 * wasted;
  return proposal;
}

std::vector<Proposal> content_faults(std::span<const LightBlame> lights, double noise, uint8_t spare_channels) {
  const auto when = [](bool is_at_fault, const LightEdit& edit) {
    return is_at_fault ? std::optional(edit) : std::nullopt;
  };
  const auto first_spare = static_cast<uint8_t>(spare_channels & -spare_channels);
  std::vector<Proposal> faults{
      content_fault(lights, noise, {"hidden_lights", "Put {} hidden light{} on another lighting channel"},
                    [&](const LightBlame& light) { return when(light.is_hidden, {.channels = first_spare}); }),
      content_fault(lights, noise, {"sunk_lights", "Lift {} sunk light{} clear of the surface"},
                    [&](const LightBlame& light) { return when(light.lift_m.has_value(), {.move_m = light.lift_m}); }),
      content_fault(lights, noise, {"needless_range", "Shorten the range of {} light{}"}, [&](const LightBlame& light) {
        return when(light.range_m.has_value(), {.range_m = light.range_m});
      })};
  // Needless range costs time even where it does no harm to the image.
  const auto lit = std::ranges::count_if(lights, [](const LightBlame& light) { return light.sample_share > 0; });
  faults.back().stake +=
      0.05 * static_cast<double>(faults.back().change.edits.size()) / max(static_cast<double>(lit), 1.0);
  return faults;
}

std::string setting_of(const std::string& assignment) { return assignment.substr(0, assignment.find('=')); }
double value_in(const std::string& assignment) { return std::stod(assignment.substr(assignment.find('=') + 1)); }

// Only a capacity or a range differs from shot to shot, and then the largest serves them all.
void join(Change& joined, const Change& more) {
  for (const std::string& assignment : more.assignments) {
    const auto same = std::ranges::find(joined.assignments, setting_of(assignment), setting_of);
    if (same == joined.assignments.end()) {
      joined.assignments.push_back(assignment);
    } else if (value_in(assignment) > value_in(*same)) {
      *same = assignment;
    }
  }
  std::map<int, size_t> places;
  for (size_t i = 0; i < joined.edits.size(); ++i) places[joined.edits[i].light] = i;
  for (const LightEdit& edit : more.edits) {
    if (!places.contains(edit.light)) {
      joined.edits.push_back(edit);
    } else if (edit.range_m > joined.edits[places[edit.light]].range_m) {
      joined.edits[places[edit.light]] = edit;
    }
  }
}

}  // namespace

std::string Proposal::wording() const {
  const size_t count = change.edits.size();
  return count == 0 ? title : fmt::format(fmt::runtime(title), count, count == 1 ? "" : "s");
}

std::vector<Proposal> propose(const ErrorStatistics& errors, const Ledger& ledger, std::span<const LightBlame> lights,
                              const BroadRemedies& broad, uint8_t spare_channels) {
  const double noise = weighed_noise(errors);
  std::vector<Proposal> proposals = content_faults(lights, noise, spare_channels);
  const auto add = [&](double stake, const std::string& problem, const Remedy& remedy) {
    if (!remedy.assignments.empty()) proposals.push_back({problem, remedy.title, {remedy.assignments}, stake});
  };
  std::vector<double> losses;
  for (const LedgerEntry& entry : ledger.entries) {
    if (!entry.cause.is_on || entry.cause.remedy.assignments.empty()) continue;
    if (!entry.cause.is_filter && entry.share.high < 0 && entry.share.value < -kSlight)
      losses.push_back(-entry.share.value);
    // Light that is lost matters more than light that is moved. An interval's end would make the order depend on the
    // number of runs.
    const bool is_sure = entry.share.low > 0 || entry.share.high < 0;
    add((is_sure ? abs(entry.share.value) : 0) + 0.1 * entry.bounded_error, entry.cause.name, entry.cause.remedy);
  }
  add(0.25 * noise, "noise", broad.for_noise);
  if (losses.size() > 1) add(std::accumulate(losses.begin(), losses.end(), 0.0), "darkness", broad.for_darkness);
  std::erase_if(proposals, [](const Proposal& proposal) { return proposal.stake <= kSlight; });
  return proposals;
}

std::vector<Proposal> join_proposals(std::span<const Proposal> proposals) {
  std::vector<Proposal> joined;
  for (const Proposal& proposal : proposals) {
    const auto same = std::ranges::find(joined, proposal.problem, &Proposal::problem);
    if (same == joined.end()) {
      joined.push_back(proposal);
      continue;
    }
    same->stake += proposal.stake;
    join(same->change, proposal.change);
  }
  std::ranges::stable_sort(joined, std::greater(), &Proposal::stake);
  return joined;
}

Change combine(std::span<const Change> changes) {
  Change all;
  for (const Change& change : changes) {
    for (const std::string& assignment : change.assignments) {
      if (std::ranges::count(all.assignments, setting_of(assignment), setting_of) == 0)
        all.assignments.push_back(assignment);
    }
    all.edits.insert(all.edits.end(), change.edits.begin(), change.edits.end());
  }
  return all;
}

void weigh_advice(const Outcome& before, Advice& advice) {
  const auto margin = [](const Outcome& outcome) {
    return outcome.errors.energy_bias.high - outcome.errors.energy_bias.value;
  };
  // Edited lights are judged against a rougher truth, whose noise a picture's figures cannot allow for.
  const bool truth_is_noisier =
      advice.after.errors.reference_error.value_or(0) > max(2 * before.errors.reference_error.value_or(0), 0.01);
  for (const auto& [name, least_change, weight, is_cost] : kCriteria) {
    const OutcomeFigure& figure = *find_figure(name);
    const double was = figure.of(before);
    const double fall = was - figure.of(advice.after);
    const double doubt = figure.name == "abs_energy_bias" ? max(margin(before), margin(advice.after)) : 0;
    if (abs(fall) <= std::max({0.1 * was, least_change, doubt})) continue;
    if (truth_is_noisier && fall < 0 && (figure.name == "flip" || figure.name == "visible_share")) continue;
    (fall > 0 ? advice.better : advice.worse).push_back(figure.name);
    // Whether a better picture is worth more rays is for the user to say.
    advice.gain += weight * (is_cost ? max(fall, 0.0) / max(was, least_change) : fall);
  }
  // A slight gain would come and go with the seed, and putting the lights out is no help.
  if (advice.gain < kSlight || advice.after.truth_change.value_or(0) <= -0.1) advice.gain = min(advice.gain, 0.0);
}

}  // namespace lightproof::internal
