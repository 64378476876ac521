// A StageTimer measures how long each stage of a pipeline takes on the device, without stalling the device.
#pragma once

#include <string>
#include <vector>

#include "device/device.h"

namespace lightproof::internal {

struct StageTime {
  std::string stage;
  double milliseconds = 0;  // This is the median time per frame, over the frames in which the stage ran.
};

// One timer at a time may run on a device.
class StageTimer {
 public:
  // A default timer measures nothing, and so may run beside another.
  StageTimer() = default;
  explicit StageTimer(const Device& device) : backend_(&device.backend()) {}

  template <class Work>
  void time(const char* stage, Work work, double scale = 1) {
    if (backend_ == nullptr) {
      work();
      return;
    }
    backend_->mark_time(2 * pending_.size());
    work();
    backend_->mark_time(2 * pending_.size() + 1);
    pending_.push_back({stage, frame_, scale});
    if (pending_.size() == kMaxPending) collect();
  }
  // Times a stage that covers only the frame's active tiles, and records what the whole frame would have taken.
  template <class Work>
  void time_tiles(const char* stage, Work work) {
    time(stage, work, 1 / active_share_);
  }
  void set_active_share(double share) { active_share_ = share; }
  void end_frame() { ++frame_; }

  // Returns each stage's median time, in the order in which the stages first ran.
  std::vector<StageTime> medians();

 private:
  static constexpr size_t kMaxPending = 256;
  static constexpr size_t kMaxSamples = 1024;

  struct Samples {
    std::string stage;
    std::vector<double> milliseconds;
    int64_t last_frame = -1;
  };
  struct Pending {
    const char* stage;
    int64_t frame;
    double scale;
  };

  void collect();

  Backend* backend_ = nullptr;
  int64_t frame_ = 0;
  double active_share_ = 1;
  std::vector<Pending> pending_;
  std::vector<Samples> stages_;
};

}  // namespace lightproof::internal
