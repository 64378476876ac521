#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "console.h"
#include "options.h"

namespace lightproof::cli {
namespace {

struct ProbeArguments {
  SceneArguments scene;
  MethodArguments method;
  RealtimeOptions options;
  Pair pixel;
  bool all = false;
};

void print_lights(std::vector<ProbedLight> lights, bool all) {
  std::ranges::stable_sort(lights, std::greater(),
                           [](const ProbedLight& l) { return std::pair(l.truth, l.unshadowed); });
  constexpr auto kRow = "{:<24} {:>9} {:>11} {:>11} {:>11} {:>11}  {}\n";
  const auto number = [](std::optional<double> value) { return value ? fmt::format("{:.4g}", *value + 0.0) : ""; };
  fmt::print(kRow, "light", "weight", "probability", "unshadowed", "this frame", "true", "fate");
  std::map<std::string, int> unreached;
  double frame_total = 0;
  double true_total = 0;
  double true_variance = 0;
  for (const ProbedLight& light : lights) {
    frame_total += light.contribution;
    true_total += light.truth;
    true_variance += light.truth_variance;
    if (!all && !light.reaches && light.truth == 0) {
      ++unreached[light.fate];
      continue;
    }
    fmt::print(kRow, printable(light.name), number(light.weight), number(light.probability), number(light.unshadowed),
               number(light.contribution), number(light.truth), light.fate);
  }
  for (const auto& [fate, count] : unreached)
    fmt::print(kRow, fmt::format("{} more", count), "", "", "", "", "0", fate);
  fmt::print(
      kRow, "total", "", "", "", number(frame_total), number(true_total),
      true_variance == 0 ? "exact" : fmt::format("true to a standard error of {:.2g}", std::sqrt(true_variance)));
}

ExitStatus run(ProbeArguments arguments) {
  if (!arguments.pixel) throw InputError("--pixel X,Y is required");
  arguments.method.take_one(arguments.options);
  const PixelProbe found = probe(arguments.scene.load(), {arguments.pixel->front(), arguments.pixel->back()},
                                 arguments.options, arguments.scene.context());
  fmt::print("Pixel {},{} ", found.pixel.x, found.pixel.y);
  if (!found.has_surface) {
    fmt::print("shows no surface.\n");
    return kDone;
  }
  fmt::print("in frame {} {}. Values are luminance in cd/m2, without emission.\n\n", arguments.options.frames,
             found.sampled_at
                 ? fmt::format("takes the lights sampled at {},{}", found.sampled_at->x, found.sampled_at->y)
                 : "has no sampled pixel near it to take lights from");
  print_lights(found.lights, arguments.all);
  if (found.transmittance < 1) {
    fmt::print("\nFog and translucent layers let {:.3g}% of that reach the camera, and add light of their own.",
               100 * found.transmittance);
  }
  fmt::print("\nAfter denoising: {:.4g}\n", found.shown);
  return kDone;
}

}  // namespace

Action define_probe(const Command& command) {
  const auto arguments = std::make_shared<ProbeArguments>();
  arguments->scene.define(command, arguments->options.seed, arguments->options.at_s);
  command.pair("--pixel", arguments->pixel, "X,Y", "The pixel, from the top left corner");
  command.flag("--all", arguments->all, "List even the lights that cannot reach it");
  arguments->method.define(command, arguments->options, nullptr);
  command.examples(
      "  lightproof probe scene.json --pixel 480,400\n  lightproof probe scene.json --pixel 480,400 --frames 1 --all");
  return [arguments] { return run(*arguments); };
}

}  // namespace lightproof::cli
