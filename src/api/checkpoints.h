// The checkpoint beside a render's output: when to write it, and whether one that is there may be used.
#pragma once

#include "api/messenger.h"
#include "io/checkpoint_file.h"
#include "reference/render.h"

namespace lightproof::internal {

Path checkpoint_beside(const Path& output);

// Why stored work, with this header, is not of `job`; empty if it is.
std::string how_jobs_differ(const CheckpointHeader& stored, const CheckpointHeader& job);

struct CheckpointRules {
  bool must_resume = false;  // if not, only a checkpoint of the very same budget is used, as it changes no bit
  bool wants_image_when_stopped = false;
  std::optional<double> interval_s;
};

class Checkpoints final : public RenderMonitor {
 public:
  // Without an `output`, nothing is saved, and this only heeds cancelling.
  // `job` is all that decides which image the samples converge to, and which samples they are. `budget` is as text.
  Checkpoints(const Path& output, CheckpointHeader job, std::string budget, const CheckpointRules& rules, Int2 size,
              const Messenger& messenger);

  bool is_resuming() const { return reader_.has_value(); }
  // The checkpoint's, if none was given.
  const std::string& budget() const { return budget_; }

  // The finished rounds that the render in hand adds to. They are saved along with it.
  std::optional<Render> earlier;

  void restore(const StateTransfer& state) override;
  bool should_stop(const StateTransfer& state) override;

 private:
  void open();
  void transfer_earlier(StateStream& state);
  void save(const StateTransfer& state);

  const Messenger* messenger_;
  Path path_;
  CheckpointHeader job_;
  std::string budget_;
  CheckpointRules rules_;
  Int2 size_;
  std::optional<CheckpointReader> reader_;
  Stopwatch since_saving_;
  double saving_s_;
};

// Once `output` holds the finished render.
void discard_checkpoint(const Path& output);

}  // namespace lightproof::internal
