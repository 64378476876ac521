// Running a real-time method, for `simulate`, `study` and `bench`.
#pragma once

#include "cli/workspace.h"
#include "realtime/megalights/settings.h"
#include "realtime/simulate.h"

namespace lightproof {

struct RealtimeOptions {
  std::string method = "megalights";
  std::string preset = "ue5.8";
  std::vector<std::string> assignments;
  Schedule schedule;

  void define(const Command& command);
  // Throws InputError, so call it before any long work.
  megalights::Settings settings() const;
};

// Stamps the image, and says how it went.
Simulation run_realtime(Workspace& workspace, const RealtimeOptions& options, const RunObserver& observer = {});

}  // namespace lightproof
