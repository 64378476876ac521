#include <fmt/format.h>

#include <algorithm>

#include "cli/console.h"
#include "cli/realtime_job.h"
#include "cli/regions.h"
#include "core/error.h"
#include "realtime/megalights/inspect.h"
#include "realtime/megalights/megalights.h"

namespace lightproof {
namespace {

using megalights::Fate;
using megalights::ProbedLight;

struct ProbeOptions {
  SceneOptions scene;
  RealtimeOptions realtime;
  std::optional<Int2> pixel;
  bool all = false;
};

std::string describe(const ProbedLight& light) {
  constexpr std::array kFates{"off",
                              "culled: lighting channels",
                              "culled: range",
                              "culled: cone or facing",
                              "culled: below the horizon",
                              "culled: brightness (early cull)",
                              "culled: grid overflow",
                              "culled: minimum sample weight",
                              "outside the pool, shaded in full",
                              "not picked"};
  if (light.slots == 0) return kFates[static_cast<size_t>(light.fate)];
  std::string text = light.slots == 1 ? "picked" : fmt::format("picked {} times", light.slots);
  if (light.rays < light.slots) text += ", merged into one ray";
  if (light.guided_as_hidden) text += ", guided as hidden";
  if (light.blocked_rays == light.rays) return text + ", occluded";
  if (light.blocked_rays > 0) text += fmt::format(", {} of {} rays occluded", light.blocked_rays, light.rays);
  return text + (light.scale > light.cap ? fmt::format(", scale {:.3g} capped at {:g}", light.scale, light.cap)
                                         : fmt::format(", scale {:.3g}", light.scale));
}

void print_lights(const Scene& scene, std::vector<ProbedLight> lights, bool all) {
  std::ranges::stable_sort(lights, std::greater(),
                           [](const ProbedLight& l) { return std::pair(l.truth, l.unshadowed); });
  constexpr auto kRow = "{:<24} {:>9} {:>11} {:>11} {:>11} {:>11}  {}\n";
  const auto number = [](double value) { return value == 0 ? "0" : fmt::format("{:.4g}", value); };
  fmt::print(kRow, "light", "weight", "probability", "unshadowed", "this frame", "true", "fate");
  std::map<std::string, int> unreached;
  double frame_total = 0;
  double true_total = 0;
  double true_variance = 0;
  for (const ProbedLight& light : lights) {
    frame_total += light.contribution;
    true_total += light.truth;
    true_variance += light.truth_variance;
    if (!all && light.fate <= Fate::kBelowHorizon && light.truth == 0) {
      ++unreached[describe(light)];
      continue;
    }
    fmt::print(kRow, printable(scene.lights[light.index].name), number(light.weight), number(light.probability),
               number(light.unshadowed), number(light.contribution), number(light.truth), describe(light));
  }
  for (const auto& [fate, count] : unreached)
    fmt::print(kRow, fmt::format("{} more", count), "", "", "", "", "0", fate);
  fmt::print(kRow, "total", "", "", "", number(frame_total), number(true_total),
             true_variance == 0 ? "exact" : fmt::format("true to a standard error of {:.2g}", sqrt(true_variance)));
}

ExitStatus run(ProbeOptions options) {
  if (!options.pixel) throw InputError("--pixel X,Y is required");
  options.realtime.resolve(options.scene);
  if (options.realtime.method().info->name != megalights::describe().name)
    throw InputError("`probe` looks only into --method megalights");
  Workspace workspace(options.scene, {}, false, options.realtime.schedule.natural_end_s());
  if (workspace.scene().is_veiled())
    throw InputError(
        "`probe` follows opaque surfaces in clear air; take \"fog\" and \"translucency\" out of the scene for it");
  const Int2 size = workspace.scene().size;
  const Int2 shown = workspace.shown_size();
  const Int2 given = *options.pixel;
  if (given.x >= shown.x || given.y >= shown.y) {
    throw InputError(fmt::format("--pixel {},{} is outside the image of {}x{}", given.x, given.y, shown.x, shown.y));
  }
  const Int2 pixel = same_place(given, shown, size);
  megalights::ProbeResult probe;
  const Simulation simulation =
      RealtimeJob(workspace, options.realtime, options.realtime.method())
          .run([&](const RealtimeMethod& method, Image&) {
            const megalights::FrameView& frame = dynamic_cast<const megalights::MegaLights&>(method).frame();
            probe = megalights::probe_pixel(workspace.device(), frame, workspace.opaque_pass().tracer(), pixel);
          });
  if (!probe.has_surface) {
    fmt::print("Pixel {},{} shows no surface.\n", pixel.x, pixel.y);
    return kDone;
  }
  fmt::print("Pixel {},{} in frame {} ", pixel.x, pixel.y, options.realtime.schedule.frames);
  if (probe.block == kNone) {
    fmt::print("has no sampled pixel near it to take lights from.");
  } else {
    fmt::print("takes the lights sampled at {},{}.", probe.sampled_at.x, probe.sampled_at.y);
  }
  fmt::print(" Values are luminance in cd/m2, without emission.\n\n");
  print_lights(workspace.scene(), probe.lights, options.all);
  const size_t i = static_cast<size_t>(pixel.y) * size.x + pixel.x;
  fmt::print("\nAfter denoising: {:.4g}\n",
             luminance(simulation.image.layer("diffuse")[i] + simulation.image.layer("specular")[i]));
  return kDone;
}

}  // namespace

Action define_probe(const Command& command) {
  const auto options = std::make_shared<ProbeOptions>();
  options->scene.define(command);
  command.pair("--pixel", options->pixel, "X,Y", 0, kMaxImageSide, "The pixel, from the top left corner");
  command.flag("--all", options->all, "List even the lights that cannot reach it");
  options->realtime.define(command, false);
  command.examples(
      "  lightproof probe scene.json --pixel 480,400\n  lightproof probe scene.json --pixel 480,400 --frames 1 --all");
  return [options] { return run(*options); };
}

}  // namespace lightproof
