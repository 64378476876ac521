#include "device/stage_timer.h"

#include <algorithm>

namespace lightproof::internal {

void StageTimer::collect() {
  for (size_t i = 0; i < pending_.size(); ++i) {
    const auto [stage, frame, scale] = pending_[i];
    auto samples = std::ranges::find(stages_, std::string(stage), &Samples::stage);
    if (samples == stages_.end()) samples = stages_.insert(samples, {stage, {}});
    if (samples->last_frame != frame) {
      if (samples->milliseconds.size() == kMaxSamples) continue;
      samples->milliseconds.push_back(0);
      samples->last_frame = frame;
    }
    samples->milliseconds.back() += scale * backend_->milliseconds_between(2 * i, 2 * i + 1);
  }
  pending_.clear();
}

std::vector<StageTime> StageTimer::medians() {
  collect();
  std::vector<StageTime> times;
  for (Samples& samples : stages_) {
    // The lower median is taken, since a stage's first run also pays for loading its code.
    std::ranges::sort(samples.milliseconds);
    times.push_back({samples.stage, samples.milliseconds[(samples.milliseconds.size() - 1) / 2]});
  }
  return times;
}

}  // namespace lightproof::internal
