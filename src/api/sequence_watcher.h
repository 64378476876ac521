// The watcher follows a sequence as a player would see it: one run, frame after frame.
#pragma once

#include "api/frame_comparer.h"
#include "report/report.h"

namespace lightproof::internal {

class SequenceWatcher {
 public:
  void add(const JudgedFrame& frame) {
    Signal truth(*frame.reference);
    const std::string hash = frame.reference->header_entry("scene_hash");
    const bool changed = !last_truth_.value.empty() &&
                         (hash.empty() || last_hash_.empty() ? differ_visibly(last_truth_, truth) : hash != last_hash_);
    Image run(frame.test.size());
    run.copy_layer(layer::kBeauty, frame.test.single_run());
    if (frame.test.has_layer(layer::kEmission)) run.copy_layer(layer::kEmission, frame.test.layer(layer::kEmission));
    // Lightproof's own renders share most of their noise if they have the same seed.
    const std::string seed = frame.reference->header_entry("seed");
    timeline_.add(truth, Signal(run), changed,
                  (seed.empty() || seed != last_seed_) && truth.value != last_truth_.value);
    last_seed_ = seed;
    last_truth_ = std::move(truth);
    last_hash_ = hash;
  }

  // `reports` has each frame's own figures.
  Report result(const std::vector<FrameFiles>& files, const std::vector<Report>& reports, bool is_in_time) const {
    Report over_time = to_report(is_in_time ? timeline_.result() : OverTime{std::vector<FrameErrors>(files.size())});
    for (size_t i = 0; i < files.size(); ++i) {
      Report& frame = over_time["frames"][i];
      frame["name"] = files[i].runs.front().filename().string();
      for (const char* key : {"visible_share", "metrics"}) frame[key] = reports[i][key];
      if (reports[i].value("unlit", false)) continue;
      frame["energy_bias"] = reports[i]["energy_bias"]["value"];
      for (const char* key : {"rel_error", "rel_bias", "rel_noise", "typical_error"}) frame[key] = reports[i][key];
    }
    return over_time;
  }

 private:
  Timeline timeline_;
  Signal last_truth_;
  std::string last_hash_, last_seed_;
};

}  // namespace lightproof::internal
