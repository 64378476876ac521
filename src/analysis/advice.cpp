#include "analysis/advice.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/scope/defer.hpp>
#include <numeric>

namespace lightproof::internal {
namespace {

// A candidate is a proposal, with a rough figure for the relative error at stake.
struct Candidate {
  double stake = 0;
  Proposal proposal;
};

// Below this, an error is not worth anyone's time.
constexpr double kSlight = 0.005;

// The worst twentieth counts for less than the typical pixel, since it is a smaller part of the picture.
constexpr double kWorstWeight = 0.25;

double weighed_noise(const ErrorStatistics& errors) {
  const Quantiles noise = errors.typical.value_or(TypicalErrors()).noise.value_or(Quantiles());
  return noise.median + kWorstWeight * noise.p95;
}

// A yardstick is a figure that advice is judged by.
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

template <class IsAtFault>
Candidate content_fault(std::span<const LightBlame> lights, double noise, Proposal proposal, IsAtFault is_at_fault) {
  double lost = 0;
  double noise_share = 0;
  double wasted = 0;
  for (int i = 0; i < std::ssize(lights); ++i) {
    if (!is_at_fault(lights[i])) continue;
    proposal.lights.push_back(i);
    lost += max(lights[i].energy_lost.value, 0.0);
    noise_share += lights[i].noise_share;
    wasted += lights[i].wasted_share;
  }
  std::ranges::stable_sort(proposal.lights, std::greater(),
                           [&](int i) { return std::pair(lights[i].wasted_share, lights[i].sample_share); });
  const size_t count = proposal.lights.size();
  proposal.title = fmt::format(fmt::runtime(proposal.title), count, count == 1 ? "" : "s");
  return {lost + noise * sqrt(noise_share) * 0.5 + 0.1 * wasted, std::move(proposal)};
}

std::vector<Candidate> content_faults(std::span<const LightBlame> lights, double noise) {
  std::vector<Candidate> faults{
      content_fault(lights, noise,
                    {.problem = "hidden_lights",
                     .title = "Put {} hidden light{} on another lighting channel",
                     .edit = [](const LightBlame&, Light& light) { light.channels = 0; }},
                    [](const LightBlame& light) { return light.is_hidden; }),
      content_fault(
          lights, noise,
          {.problem = "sunk_lights",
           .title = "Lift {} sunk light{} clear of the surface",
           .edit = [](const LightBlame& blame, Light& light) { light.position += blame.lift_m.value_or(Float3()); }},
          [](const LightBlame& light) { return light.lift_m.has_value(); }),
      content_fault(lights, noise,
                    {.problem = "needless_range",
                     .title = "Shorten the range of {} light{}",
                     .edit =
                         [](const LightBlame& blame, Light& light) {
                           light.inverse_range_squared =
                               static_cast<float>(1 / square(blame.range_m.value_or(HUGE_VAL)));
                         }},
                    [](const LightBlame& light) { return light.range_m.has_value(); })};
  // Needless range costs time even where it does no harm to the image.
  const auto lit = std::ranges::count_if(lights, [](const LightBlame& light) { return light.sample_share > 0; });
  faults.back().stake +=
      0.05 * static_cast<double>(faults.back().proposal.lights.size()) / max(static_cast<double>(lit), 1.0);
  return faults;
}

}  // namespace

std::vector<Proposal> propose(const ErrorStatistics& errors, const Ledger& ledger, std::span<const LightBlame> lights,
                              const BroadRemedies& broad) {
  const double noise = weighed_noise(errors);
  std::vector<Candidate> candidates = content_faults(lights, noise);
  const auto add = [&](double stake, const std::string& problem, const Remedy& remedy) {
    if (!remedy.assignments.empty()) candidates.push_back({stake, {problem, remedy.title, remedy.assignments}});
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

  std::ranges::stable_sort(candidates, std::greater(), &Candidate::stake);
  std::vector<Proposal> proposals;
  for (Candidate& candidate : candidates) {
    if (candidate.stake > kSlight) proposals.push_back(std::move(candidate.proposal));
  }
  return proposals;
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
  if (advice.gain < kSlight || advice.truth_change.value_or(0) <= -0.1) advice.gain = min(advice.gain, 0.0);
}

Advice try_out(const Proposal& proposal, const Experiment& experiment, const Image& truth,
               std::span<const LightBlame> lights, const Outcome& before, const Progress& progress) {
  const auto edit_lights = [&](std::function<void(std::vector<Light>&)> edit) {
    experiment.scene->edit_lights(std::move(edit));
    experiment.opaque_pass->follow_pose();
  };
  Advice advice{proposal};
  if (proposal.lights.empty()) {
    advice.after = run_trial(experiment, truth, proposal.assignments, kAdviceRuns, progress);
  } else {
    // A trial that is refused must not leave its edit to the next one.
    const boost::scope::defer_guard restore([&] { edit_lights({}); });
    edit_lights([&](std::vector<Light>& posed) {
      for (const int i : proposal.lights) proposal.edit(lights[i], posed[i]);
    });
    // Edited lights need a reference of their own.
    const Image edited = experiment.rough_truth(experiment.schedule.seed, before.errors.reference_error.value_or(0));
    const double light = mean_reflected_luminance(edited);
    if (light > 0) advice.after = run_trial(experiment, edited, {}, kAdviceRuns, progress);
    advice.truth_change = light / mean_reflected_luminance(truth) - 1;
  }
  weigh_advice(before, advice);
  return advice;
}

}  // namespace lightproof::internal
