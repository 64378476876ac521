#include <fmt/format.h>

#include "console.h"
#include "options.h"

namespace lightproof::cli {
namespace {

struct CompareArguments {
  DeviceArguments device;
  JudgingArguments judging;
  CompareOptions options;
  Path reference;
  std::vector<Path> tests;
  std::string scale = "1", layer;
  bool json = false;
};

ExitStatus run(CompareArguments arguments) {
  CompareOptions& options = arguments.options;
  parse_scale(arguments.scale, options.scale, options.fit_scale);
  for (std::string* layer : {&options.reference_layer, &options.test_layer}) {
    if (layer->empty()) *layer = arguments.layer;
  }
  options.regions = arguments.judging.regions();
  const Findings findings = compare(arguments.reference, {arguments.tests.begin(), arguments.tests.end()}, options,
                                    arguments.device.context());
  if (arguments.json) {
    fmt::print("{}", findings.report.json());
  } else {
    print_lines(findings.summary);
  }
  if (!findings.page.empty()) fmt::print(arguments.json ? stderr : stdout, "Report: {}\n", findings.page.string());
  return report_gates(findings);
}

}  // namespace

Action define_compare(const Command& command) {
  const auto arguments = std::make_shared<CompareArguments>();
  CompareOptions& options = arguments->options;
  command.required("REFERENCE", arguments->reference,
                   "The ground truth: EXR, HDR or PNG; or frames, as a folder or name.####.exr");
  command.required("TEST", arguments->tests,
                   "The image or frames to judge; several are independent runs of one method");
  command.text("-o,--output", options.folder, "PATH", "A folder for report.html, report.json and analysis.exr");
  command.flag("--json", arguments->json, "Print report.json in place of the summary");
  command.text("--scale", arguments->scale, "X|fit", "Multiply the test by this, or by what best matches its exposure");
  command.text("--layer", arguments->layer, "NAME", "The layer or part of each EXR to compare");
  command.text("--reference-layer", options.reference_layer, "NAME", "The same, for the reference alone");
  command.text("--test-layer", options.test_layer, "NAME", "The same, for the test alone");
  arguments->judging.define(command, options.fail_if);
  command.flag("--allow-mismatch", options.allow_mismatch, "Gate on images that seem not to belong together");
  arguments->device.define(command);
  command.examples(
      "  lightproof compare truth.exr game.exr\n"
      "  lightproof compare truth.exr run1.exr run2.exr run3.exr -o out --region floor=0,700,1920,380\n"
      "  lightproof compare 'truth.####.exr' captures/ --scale fit -o out\n"
      "  lightproof compare truth.exr game.exr --json --fail-if 'flip>0.05'");
  return [arguments] { return run(*arguments); };
}

}  // namespace lightproof::cli
