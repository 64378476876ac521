#include "api/advising.h"

#include <algorithm>

#include "analysis/light_guard.h"

namespace lightproof::internal {
namespace {

// One proposal gives a piece of advice in each shot.
using AdviceInShots = std::vector<Advice>;

double total_gain(const AdviceInShots& advice) {
  double sum = 0;
  for (const Advice& own : advice) sum += own.gain;
  return sum;
}

uint8_t spare_channels(const Scene& scene) {
  unsigned spare = 0b111;
  for (const Instance& instance : scene.instances) spare &= ~unsigned{instance.channels};
  return static_cast<uint8_t>(spare);
}

class Adviser {
 public:
  Adviser(std::span<Shot> shots, const ChosenMethod& method, std::span<Study> studies)
      : shots_(shots), method_(&method), studies_(studies) {}

  std::vector<Proposal> propose_in_all(int most) const;
  // Returns nothing for a proposal that some shot refuses.
  std::vector<AdviceInShots> try_in_all(std::vector<Proposal> proposals, uint64_t seed_offset, const char* task);
  AdviceInShots try_together(std::span<const AdviceInShots> accepted);

  std::vector<std::string> warnings;

 private:
  std::vector<std::vector<std::string>> guard_lights(std::span<Proposal> proposals) const;
  void judge(AdviceInShots& advice, std::vector<std::string> darkened) const;

  std::span<Shot> shots_;
  const ChosenMethod* method_;
  std::span<Study> studies_;
};

std::vector<Proposal> Adviser::propose_in_all(int most) const {
  const uint8_t spare = spare_channels(shots_.back().workspace().scene());
  std::vector<Proposal> all;
  for (const Study& study : studies_)
    std::ranges::move(propose(study.before_advice.errors, study.ledger, study.lights, study.broad_remedies, spare),
                      std::back_inserter(all));
  std::vector<Proposal> proposals = join_proposals(all);
  proposals.resize(std::min<size_t>(proposals.size(), most));
  return proposals;
}

// The scene's other cameras are guarded too, since an edit reaches them whether or not they were studied.
std::vector<std::vector<std::string>> Adviser::guard_lights(std::span<Proposal> proposals) const {
  std::vector<std::vector<std::string>> darkened(proposals.size());
  if (std::ranges::all_of(proposals, [](const Proposal& proposal) { return proposal.change.edits.empty(); }))
    return darkened;
  Shot& last = shots_.back();
  const std::vector<SceneCamera>& cameras = last.workspace().scene().cameras;
  std::vector<GuardedView> views;
  for (const Shot& shot : shots_) views.push_back({shot.name, shot.camera(), shot.time_s()});
  for (int camera = 0; camera < std::ssize(cameras); ++camera) {
    if (std::ranges::count(shots_, camera, &Shot::camera) == 0)
      views.push_back({cameras[camera].name, camera, last.time_s()});
  }
  const RealtimeJob job = last.job(*method_);
  const LightGuard guard(job.experiment(), views, last.workspace().typical_luminance());
  for (size_t i = 0; i < proposals.size(); ++i) {
    if (!proposals[i].change.edits.empty()) darkened[i] = guard.spare_needed_lights(proposals[i]);
  }
  return darkened;
}

void Adviser::judge(AdviceInShots& advice, std::vector<std::string> darkened) const {
  for (size_t i = 0; i < shots_.size(); ++i) {
    const Advice& own = advice[i];
    // A setting can take light from a shot too, as a lower threshold does by overflowing the grid.
    const bool loses_light =
        own.gain < 0 && own.after.errors.energy_bias.value < 0 && std::ranges::count(own.worse, "abs_energy_bias") > 0;
    if (loses_light && std::ranges::count(darkened, shots_[i].name) == 0) darkened.push_back(shots_[i].name);
  }
  const bool is_accepted = darkened.empty() && total_gain(advice) > 0;
  for (Advice& own : advice) {
    own.darkens = darkened;
    own.is_accepted = is_accepted;
  }
}

std::vector<AdviceInShots> Adviser::try_in_all(std::vector<Proposal> proposals, uint64_t seed_offset,
                                               const char* task) {
  const std::vector<std::vector<std::string>> darkened = guard_lights(proposals);
  std::vector<AdviceInShots> tried(proposals.size());
  const auto trial_count = static_cast<double>(shots_.size() * proposals.size());
  for (size_t i = 0; i < shots_.size() && !proposals.empty(); ++i) {
    const RealtimeJob job = shots_[i].job(*method_);
    Experiment experiment = job.experiment();
    experiment.schedule.seed += seed_offset;
    for (size_t p = 0; p < proposals.size(); ++p) try {
        if (tried[p].size() < i) continue;
        const Progress progress = [&](std::string_view, double done) {
          experiment.progress(task, (static_cast<double>(i * proposals.size() + p) + done) / trial_count);
        };
        const int runs = advice_runs(shots_[i].is_sampled());
        Advice advice{proposals[p], run_trial(experiment, shots_[i].truths(), proposals[p].change, runs, progress),
                      runs};
        weigh_advice(studies_[i].before_advice, advice);
        tried[p].push_back(std::move(advice));
      } catch (const InputError& refusal) {
        // A remedy may lie past one of the method's limits, and that is no fault of the user's input.
        warnings.push_back(std::string("one piece of advice could not be tried: ") + refusal.what());
      }
    shots_[i].make_way();
  }
  for (size_t p = 0; p < proposals.size(); ++p) {
    if (tried[p].size() == shots_.size()) judge(tried[p], darkened[p]);
  }
  std::erase_if(tried, [&](const AdviceInShots& advice) { return advice.size() < shots_.size(); });
  return tried;
}

// Advice was chosen for how it did on the study's own seeds, so only other seeds can confirm it.
AdviceInShots Adviser::try_together(std::span<const AdviceInShots> accepted) {
  constexpr uint64_t kFreshSeeds = uint64_t{1} << 48U;
  const auto attempt = [&](const Change& change) {
    const std::vector<AdviceInShots> tried =
        try_in_all({{"all", "Take all the advice", change}}, kFreshSeeds, "Trying it together");
    return tried.empty() ? AdviceInShots() : tried.front();
  };
  std::vector<Change> changes;
  for (const AdviceInShots& advice : accepted) changes.push_back(advice.front().proposal.change);
  AdviceInShots together = attempt(combine(changes));
  if (accepted.size() == 1) return together;

  // One piece may list more lights than another has made room for in the grid.
  std::vector<Proposal> more_room;
  for (const Advice& own : together) {
    if (const auto remedy = own.after.remedies.find("grid_overflow"); remedy != own.after.remedies.end())
      more_room.push_back({.change = {remedy->second}});
  }
  const auto makes_room = [](const AdviceInShots& advice) {
    return advice.front().proposal.problem == "grid_overflow";
  };
  if (!more_room.empty() && std::ranges::any_of(accepted, makes_room)) {
    changes.insert(changes.begin(), join_proposals(more_room).front().change);
    together = attempt(combine(changes));
  }
  const bool holds =
      !together.empty() && together.front().is_accepted && total_gain(together) > 0.8 * total_gain(accepted.front());
  return holds ? together : attempt(accepted.front().front().proposal.change);
}

// The table of lights must give the very edits that were tried, which other shots may have had a say in.
void record_edits(const Change& change, Study& study) {
  for (const LightEdit& edit : change.edits) {
    LightBlame& light = study.lights[edit.light];
    if (edit.move_m) light.lift_m = edit.move_m;
    if (edit.range_m) light.range_m = edit.range_m;
  }
}

}  // namespace

std::vector<std::string> advise(std::span<Shot> shots, const ChosenMethod& method, int most_advice,
                                std::span<Study> studies) {
  LP_ASSERT(shots.size() == studies.size());
  Adviser adviser(shots, method, studies);
  std::vector<AdviceInShots> tried = adviser.try_in_all(adviser.propose_in_all(most_advice), 0, "Trying advice");
  const auto is_accepted = [](const AdviceInShots& advice) { return advice.front().is_accepted; };
  std::ranges::stable_sort(tried, std::greater(), [&](const AdviceInShots& advice) {
    return std::pair(is_accepted(advice), total_gain(advice));
  });
  const std::span accepted = std::span(tried).first(std::ranges::count_if(tried, is_accepted));
  const AdviceInShots together = accepted.empty() ? AdviceInShots() : adviser.try_together(accepted);
  for (size_t i = 0; i < studies.size(); ++i) {
    for (AdviceInShots& advice : tried)
      record_edits(studies[i].advice.emplace_back(std::move(advice[i])).proposal.change, studies[i]);
    if (!together.empty()) studies[i].fixes = together[i];
  }
  return adviser.warnings;
}

}  // namespace lightproof::internal
