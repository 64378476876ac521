#include "analysis/model_range.h"

#include <algorithm>
#include <numeric>

namespace lightproof::internal {
namespace {

// A few frames let the guiding settle. All runs share their random numbers, so most noise drops out of a difference.
constexpr int kMostFrames = 6;

bool matters(const SettingInfo& setting, const Ledger& ledger) {
  constexpr double kLeastShare = 0.002;
  const std::string cause = setting.guess.value_or(Guess()).cause;
  const auto entry = std::ranges::find_if(ledger.entries, [&](const LedgerEntry& e) { return e.cause.name == cause; });
  if (entry == ledger.entries.end()) return false;
  // A grid that holds every light may overflow with other slices.
  return abs(entry->share.value) > kLeastShare || (cause == "grid_overflow" && !entry->cause.neutral.empty());
}

// Returns the finest stride at which `frames` frames cost no more than `work` whole ones.
int affordable_stride(const Viewport& viewport, double frames, double work) {
  constexpr size_t kLeastPixels = 1000;
  int stride = 1;
  while (stride < kTileSize && frames > work * square(stride) &&
         viewport.coarser(2 * stride).image_pixel_count() >= kLeastPixels)
    stride *= 2;
  return stride;
}

double mean_luminance_with(const Experiment& experiment, const std::string& assignment) {
  double mean = 0;
  simulate(*experiment.scene, *experiment.opaque_pass, *experiment.make_method({&assignment, 1}), experiment.schedule,
           {.after_run = [&](const Image& run) { mean = mean_luminance(run); },
            .progress = experiment.unseen_progress,
            .averages_runs = false});
  return mean;
}

// These are the steps of one run's ablation, each with its entry in the ledger and its mean luminance.
using Steps = std::vector<std::pair<size_t, double>>;

std::vector<double> shares_of(const Steps& steps, double true_luminance, size_t entry_count) {
  std::vector<double> shares(entry_count);
  double so_far = true_luminance;
  for (const auto& [entry, luminance] : steps)
    shares[entry] += (luminance - std::exchange(so_far, luminance)) / true_luminance;
  return shares;
}

Steps steps_of(const Experiment& experiment, double typical_luminance) {
  const std::unique_ptr<RealtimeMethod> method = experiment.make_method({});
  Ablation ablation(experiment, *method, nullptr, typical_luminance);
  Steps steps;
  const auto after_run = [&](const Image& /*run*/) {
    const std::vector<Cause> causes = ablation.causes();
    // The step of a cause that is off is only noise, which belongs to the ledger's last entry.
    ablation.visit_steps([&](const AblationStep& step) {
      steps.emplace_back(causes[step.cause].is_on ? step.cause : causes.size(), mean_of(step.luminance));
    });
  };
  simulate(*experiment.scene, *experiment.opaque_pass, *method, experiment.schedule,
           {.after_run = after_run,
            .progress = experiment.unseen_progress,
            .averages_runs = false,
            .tally = ablation.tally(),
            .after_frame = std::bind_front(&Ablation::follow, &ablation)});
  return steps;
}

size_t largest_of(std::span<const double> shares) {
  return std::ranges::max_element(shares, {}, [](double share) { return abs(share); }) - shares.begin();
}

}  // namespace

ModelRange measure_model_range(const Experiment& experiment, std::span<const SettingInfo* const> guesses,
                               const Ledger& ledger, double typical_luminance, double study_work) {
  ModelRange range;
  std::vector<double> shares;
  for (const LedgerEntry& entry : ledger.entries) {
    shares.push_back(entry.share.value);
    range.shares.push_back({entry.share.value, entry.share.value});
  }
  const double bias = std::accumulate(shares.begin(), shares.end(), 0.0);
  range.energy_bias = {bias, bias};
  for (const SettingInfo* setting : guesses) {
    if (matters(*setting, ledger)) range.guesses.push_back({setting, {bias, bias}});
  }
  if (range.guesses.empty()) return range;

  Experiment brief = experiment;
  brief.schedule.runs = 1;
  brief.schedule.frames = min(brief.schedule.frames, kMostFrames);
  // Each guess takes two runs, and each of the three ledgers about as much as three.
  const double frames = (2.0 * static_cast<double>(range.guesses.size()) + 9) * brief.schedule.frames;
  const Viewport& own = experiment.scene->viewport();
  const ViewportScope coarse(experiment, own.coarser(affordable_stride(own, frames, study_work / 5)));
  const Steps usual = steps_of(brief, typical_luminance);
  const double usual_luminance = usual.back().second;
  const double true_luminance = 1 + bias > 0.01 ? usual_luminance / (1 + bias) : typical_luminance;
  if (true_luminance <= 0) return range;

  std::vector<std::string> darkest;
  std::vector<std::string> brightest;
  for (size_t i = 0; i < range.guesses.size(); ++i) {
    experiment.progress("The model's range", static_cast<double>(i) / static_cast<double>(range.guesses.size() + 3));
    auto& [setting, span] = range.guesses[i];
    const Guess guess = setting->guess.value_or(Guess());
    std::map<double, double> values_by_bias{{bias, setting->default_value}};
    for (const double end : {guess.low, guess.high}) {
      if (end == setting->default_value) continue;
      values_by_bias.emplace(
          bias + (mean_luminance_with(brief, assignment(setting->name, end)) - usual_luminance) / true_luminance, end);
    }
    span = {values_by_bias.begin()->first, values_by_bias.rbegin()->first};
    range.energy_bias.include(span.low);
    range.energy_bias.include(span.high);
    // Rounding alone is no reason to run a corner.
    constexpr double kLeastChange = 1e-5;
    if (span.low < bias - kLeastChange) darkest.push_back(assignment(setting->name, values_by_bias.begin()->second));
    if (span.high > bias + kLeastChange)
      brightest.push_back(assignment(setting->name, values_by_bias.rbegin()->second));
  }
  const std::vector<double> unmoved = shares_of(usual, true_luminance, shares.size());
  for (const std::vector<std::string>& corner : {darkest, brightest}) {
    if (corner.empty()) continue;
    const std::vector<double> moved =
        shares_of(steps_of(brief.with(corner), typical_luminance), true_luminance, shares.size());
    std::vector<double> there = shares;
    for (size_t k = 0; k < there.size(); ++k) range.shares[k].include(there[k] += moved[k] - unmoved[k]);
    range.energy_bias.include(std::accumulate(there.begin(), there.end(), 0.0));
    range.keeps_largest_cause = range.keeps_largest_cause && largest_of(there) == largest_of(shares);
  }
  range.energy_bias.low = max(range.energy_bias.low, -1.0);
  std::ranges::stable_sort(range.guesses, std::greater(), [](const ModelRange::OneGuess& guess) {
    return guess.energy_bias.high - guess.energy_bias.low;
  });
  return range;
}

}  // namespace lightproof::internal
