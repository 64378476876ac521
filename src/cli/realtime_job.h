// Running a real-time method, for the commands that do.
#pragma once

#include "analysis/experiment.h"
#include "cli/workspace.h"
#include "realtime/cvars.h"
#include "realtime/methods.h"
#include "report/report.h"

namespace lightproof {

// One --method, with all of its settings.
struct ChosenMethod {
  std::string label;  // as it was typed
  const MethodInfo* info = nullptr;
  std::string preset;
  Configuration settings;

  // Of the settings that it reads, each as NAME=VALUE: those that differ from a preset's, or else all.
  std::vector<std::string> assignments(const std::optional<std::string>& against_preset = {}) const;
  std::vector<std::string> changes_from_defaults() const { return assignments(preset_names().front()); }
};

struct RealtimeOptions {
  std::vector<std::string> methods;
  std::string preset = preset_names().front();
  ConsoleChoice console;
  std::vector<std::string> cvars_files;
  std::vector<std::string> assignments;
  Schedule schedule;

  void define(const Command& command, bool with_runs = true);

  // Fills in `chosen`: the preset, then the quality level, the files, each --set, and the method's own. It also
  // gives `scene` its screen percentage. Throws InputError.
  void resolve(SceneOptions& scene, bool allows_several = false);
  std::vector<ChosenMethod> chosen;
  CvarRemarks remarks;

  const ChosenMethod& method() const { return chosen.front(); }
};

// One method on one scene.
class RealtimeJob {
 public:
  // All three must outlive it.
  RealtimeJob(Workspace& workspace, const RealtimeOptions& options, const ChosenMethod& method);

  const Experiment& experiment() const { return experiment_; }

  // Records in the header where the image of this frame came from.
  void stamp(int frame, Image& image) const;
  void tell_how_it_went(const Simulation& simulation);
  // Adds the scene, the settings and the warnings so far.
  void describe(const std::string& command_line, Report& report) const;

  // Gets each finished and stamped image, while the method's buffers still hold its frame.
  using Inspector = std::function<void(const RealtimeMethod& method, Image& image)>;
  // Says how it went.
  Simulation run(const Inspector& inspector = {});

 private:
  Workspace* workspace_;
  const ChosenMethod* method_;
  Experiment experiment_;
  std::string switches_megalights_off_;
  std::vector<std::string> own_warnings_;
};

}  // namespace lightproof
