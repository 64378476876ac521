// A plan turns a caller's real-time options into methods with all of their settings.
#pragma once

#include <set>

#include "api/workspace.h"
#include "lightproof/realtime.h"
#include "realtime/cvars.h"
#include "realtime/registry.h"
#include "realtime/simulate.h"

namespace lightproof::internal {

struct ChosenMethod {
  // Returns NAME=VALUE for the settings that the method reads: those that differ from a preset's, or else all.
  std::vector<std::string> assignments(const std::optional<std::string>& against_preset = {}) const;
  std::vector<std::string> changes_from_defaults() const { return assignments(preset_names().front()); }

  // Returns the guesses about an engine that the method rests on. One that the user has changed is taken as known.
  std::vector<const SettingInfo*> guesses() const;

  std::string label;  // The label is the method as the caller wrote it.
  const MethodInfo* info = nullptr;
  std::string preset;
  Configuration settings;
};

struct RealtimePlan {
  // Throws InputError at a bad option.
  RealtimePlan(const lightproof::Scene& scene, const RealtimeOptions& options, int runs, const Messenger& messenger,
               const std::vector<std::string>& other_methods = {});

  const ChosenMethod& method() const { return chosen.front(); }

  std::vector<ChosenMethod> chosen;
  CvarRemarks remarks;
  Schedule schedule;  // Each job sets the schedule's end time.
  Workspace::Setup setup;
  std::set<Path> inputs;  // These are all the files that were read, the scene's among them.
};

}  // namespace lightproof::internal
