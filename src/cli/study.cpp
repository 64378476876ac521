#include <fmt/format.h>

#include "console.h"
#include "options.h"
#include "stop_signals.h"

namespace lightproof::cli {
namespace {

struct StudyArguments {
  SceneArguments scene;
  MethodArguments method;
  JudgingArguments judging;
  StudyOptions options;
};

ExitStatus run(StudyArguments arguments) {
  StudyOptions& options = arguments.options;
  if (const std::vector<std::string>& methods = arguments.method.methods; !methods.empty()) {
    options.realtime.method = methods.front();
    options.other_methods.assign(methods.begin() + 1, methods.end());
  }
  options.regions = arguments.judging.regions();
  options.realtime.crop = arguments.scene.crop();
  const Scene scene = arguments.scene.load(options.shots);
  const StopSignals signals;
  const Findings findings = study(scene, options, arguments.scene.context());
  print_lines(findings.summary);
  fmt::print("Report: {}\n", findings.page.string());
  return report_gates(findings);
}

}  // namespace

Action define_study(const Command& command) {
  const auto arguments = std::make_shared<StudyArguments>();
  StudyOptions& options = arguments->options;
  arguments->scene.define(command, options.realtime.seed, options.realtime.at_s, &options.shots);
  arguments->scene.define_crop(command);
  command.required("-o,--output", options.folder,
                   "A folder for report.html, fixes.ini, fixed.json, and the figures and EXRs");
  arguments->method.define(command, options.realtime, nullptr);
  command.number("--runs", options.runs,
                 "Independent runs; two or more can tell noise from bias. Default: 16, or 4 with --sample");
  command.number("--target-error", options.target_error,
                 "The reference's RMS relative standard error. Default: 0.005, or 0.05 for indirect light");
  command.number("--advice", options.most_advice, "The most pieces of advice to try out");
  arguments->judging.define(command, options.fail_if);
  command.examples(
      "  lightproof study scene.json -o out\n"
      "  lightproof study scene.json -o out --sample 0.04 --camera all --preset ue5.7\n"
      "  lightproof study scene.json -o out --method megalights --method restir --method "
      "clustered:DefaultShadowMethod=1\n"
      "  lightproof study scene.json -o out --cvars DefaultEngine.ini --fail-if 'ledger.weight_cap<-0.02'");
  return [arguments] { return run(*arguments); };
}

}  // namespace lightproof::cli
