#include <fmt/format.h>

#include "console.h"
#include "options.h"

namespace lightproof::cli {
namespace {

struct BenchArguments {
  SceneArguments scene;
  MethodArguments method;
  BenchmarkOptions options;
  std::string only = "all";
};

ExitStatus run(BenchArguments arguments) {
  BenchmarkOptions& options = arguments.options;
  arguments.method.take_one(options.realtime);
  options.times_reference = arguments.only != "realtime";
  options.times_realtime = arguments.only != "reference";
  for (const auto& [what, value, unit] : benchmark(arguments.scene.load(), options, arguments.scene.context()))
    fmt::print("{:<44}{:>10.3f} {}\n", what, value, unit);
  return kDone;
}

}  // namespace

Action define_bench(const Command& command) {
  const auto arguments = std::make_shared<BenchArguments>();
  BenchmarkOptions& options = arguments->options;
  arguments->scene.define(command, options.realtime.seed, options.realtime.at_s);
  arguments->method.define(command, options.realtime, &options.runs);
  command.choice("--only", arguments->only, {"all", "reference", "realtime"}, "What to time");
  command.examples(
      "  lightproof bench scene.json\n  lightproof bench scene.json --only reference --device cpu --threads 1");
  return [arguments] { return run(*arguments); };
}

}  // namespace lightproof::cli
