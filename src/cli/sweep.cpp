#include <fmt/format.h>

#include "console.h"
#include "options.h"
#include "stop_signals.h"

namespace lightproof::cli {
namespace {

struct SweepArguments {
  SceneArguments scene;
  MethodArguments method;
  SweepOptions options;
  Pair shard;
};

ExitStatus run(SweepArguments arguments) {
  arguments.method.take_one(arguments.options.realtime);
  if (arguments.shard) arguments.options.shard = {arguments.shard->front(), arguments.shard->back()};
  arguments.options.realtime.crop = arguments.scene.crop();
  const Scene scene = arguments.scene.load(arguments.options.shots);
  const StopSignals signals;
  const Findings findings = sweep(scene, arguments.options, arguments.scene.context());
  if (arguments.shard) {
    tell("The same command without --shard makes the plot, once every shard is done");
  } else {
    print_lines(findings.summary);
    fmt::print("Plot: {}\n", findings.page.string());
  }
  return kDone;
}

}  // namespace

Action define_sweep(const Command& command) {
  const auto arguments = std::make_shared<SweepArguments>();
  SweepOptions& options = arguments->options;
  arguments->scene.define(command, options.realtime.seed, options.realtime.at_s, &options.shots);
  arguments->scene.define_crop(command);
  command.required("-o,--output", options.folder, "A folder for sweep.html, sweep.csv, sweep.json and best.ini");
  command.text("--vary", options.vary, "NAME=A,B,C",
               "A setting, and the values to try. Default: a search of the method's usual ones");
  command.number("--search", options.search, "Try only this many combinations, working outwards from the best so far");
  command.text("--budget", options.budget, "LIMIT", "As in 'rays<0.5', 'lights_weighted<10' or 'ms<2'");
  command.choice("--minimise", options.minimise, list_objectives(), "The error, of one run");
  arguments->method.define(command, options.realtime, &options.runs);
  command.number("--target-error", options.target_error,
                 "The reference's RMS relative standard error. Default: 0.01, or 0.05 for indirect light");
  command.pair("--shard", arguments->shard, "I/N", "Only measure and store every Nth point of a grid, from the Ith");
  command.examples(
      "  lightproof sweep scene.json -o out --budget 'rays<0.6'\n"
      "  lightproof sweep scene.json -o out --vary NumSamplesPerPixel=1,2,4 --vary DownsampleMode=0,1,2");
  return [arguments] { return run(*arguments); };
}

}  // namespace lightproof::cli
