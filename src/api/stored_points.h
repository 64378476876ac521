// A sweep stores its points as it measures them, so that it can be stopped and resumed, or shared among machines.
#pragma once

#include "analysis/experiment.h"
#include "api/messenger.h"
#include "io/files.h"

namespace lightproof::internal {

class StoredPoints {
 public:
  // `recipe` is all that a point depends on, apart from its own settings. Without a folder, nothing is stored.
  StoredPoints(Path folder, std::string recipe, const Messenger& messenger)
      : messenger_(&messenger), folder_(std::move(folder)), recipe_(std::move(recipe)) {}

  // Calls `measure` only if no outcome is stored. `measure` returns nothing for a point that cannot be run.
  Outcome outcome(const std::string& settings, const std::function<Outcome()>& measure);
  int reused_count() const { return reused_count_; }

 private:
  const Messenger* messenger_;
  Path folder_;
  std::string recipe_;
  int reused_count_ = 0;
};

}  // namespace lightproof::internal
