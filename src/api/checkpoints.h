// A checkpoint lies beside a render's output. This file decides when to write one, and whether to resume from one.
#pragma once

#include "api/messenger.h"
#include "io/checkpoint_file.h"
#include "reference/render.h"

namespace lightproof::internal {

Path checkpoint_beside(const Path& output);

// Returns why stored work with this header does not belong to `job`, or an empty string if it does.
std::string how_jobs_differ(const CheckpointHeader& stored, const CheckpointHeader& job);

struct CheckpointRules {
  // Unless this is set, only a checkpoint with the same budget is used, since resuming from that changes no bit.
  bool must_resume = false;
  bool wants_image_when_stopped = false;
  std::optional<double> interval_s;
};

class Checkpoints final : public RenderMonitor {
 public:
  // Without an `output`, nothing is saved, and the monitor only checks for cancelling. `job` holds all that decides
  // which image the samples converge to, and which samples they are. `budget` comes from budget_text().
  Checkpoints(const Path& output, CheckpointHeader job, std::string budget, const CheckpointRules& rules, Int2 size,
              const Messenger& messenger);

  bool is_resuming() const { return reader_.has_value(); }
  // Returns the budget that was given, or else the checkpoint's.
  const std::string& budget() const { return budget_; }

  // The current render adds to these finished rounds, so they are saved along with it.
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

// Removes the checkpoint. Call this only once `output` holds the finished render.
void discard_checkpoint(const Path& output);

}  // namespace lightproof::internal
