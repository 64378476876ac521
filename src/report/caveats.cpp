#include "report/caveats.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/wording.h"

namespace lightproof::internal {
namespace {

bool has_doubt(const Report& report, const char* doubt) {
  return std::ranges::count(report.value("reference_doubts", Report::array()), Report(doubt)) > 0;
}

std::string scale_sentence(const Report& suspect, double scale_so_far) {
  const double scale = suspect["scale"];
  const std::string cause = suspect["cause"];
  return fmt::format(
      "The test is {} by nearly the same factor everywhere, so the likely cause is {}{}; try a scale of {:.6g}.",
      scale > 1 ? "darker" : "brighter", cause.empty() ? "its exposure or its units" : "a scale of ", cause,
      scale * scale_so_far);
}

// The frame with the worst FLIP need not be the one that is furthest off in energy.
std::string frames_sentence(const Report& frames) {
  std::vector<double> biases;
  int ghosts = 0;
  for (const Report& frame : frames) {
    if (frame.contains("typical_error")) {
      biases.push_back(frame["energy_bias"]);
    } else if (frame["visible_share"] > 0) {
      ++ghosts;
    }
  }
  const auto [low, high] = std::ranges::minmax(biases);
  return fmt::format(
      "Over the frames, the total light is off by {} to {}{}.", signed_percent(low), signed_percent(high),
      ghosts == 0 ? "" : fmt::format(", and {} of them show light where the reference has none", ghosts));
}

}  // namespace

std::vector<std::string> opening_caveats(const Report& report) {
  std::vector<std::string> sentences;
  if (report.contains("mismatch"))
    sentences.push_back(
        fmt::format("These images do not belong together. The cause: {}.", report["mismatch"].get<std::string>()));
  if (report.contains("megalights_off")) {
    sentences.push_back(
        fmt::format("Your settings switch MegaLights off ({}), and these figures are for it switched on.",
                    report["megalights_off"].get<std::string>()));
  }
  const auto side = [&](const char* size, int axis) { return report[size][axis].get<int>(); };
  if (report.contains("scene_size") &&
      side("shown_size", 0) * side("shown_size", 1) < side("scene_size", 0) * side("scene_size", 1)) {
    sentences.push_back(fmt::format("These figures are for {}x{}, and do not hold at the scene's own {}x{}.",
                                    side("shown_size", 0), side("shown_size", 1), side("scene_size", 0),
                                    side("scene_size", 1)));
  }
  if (report.value("display_values", false))
    sentences.emplace_back("These figures are of display values, which are tone-mapped and clipped, and not of light.");
  if (report.contains("clipped")) {
    sentences.push_back(
        fmt::format("The test is clipped at {:.5g} in {} of its pixels, as display values are, so these figures are "
                    "not of its light.",
                    report["clipped"]["value"].get<double>(), percent(report["clipped"]["share_of_pixels"])));
  }
  return sentences;
}

std::vector<std::string> later_caveats(const Report& report) {
  std::vector<std::string> sentences;
  if (report.contains("suspect_scale")) sentences.push_back(scale_sentence(report["suspect_scale"], report["scale"]));
  if (report.contains("visible_share_interval")) {
    sentences.push_back(fmt::format(
        "These are estimates from {} windows of the frame, which put the visible error between {} and {} of it.",
        report["sample"]["windows"].size(), percent(report["visible_share_interval"]["low"]),
        percent(report["visible_share_interval"]["high"])));
  }
  if (has_doubt(report, "sharp_caustics"))
    sentences.emplace_back("The reference may be too dark itself, since its scene has caustics that it can miss.");
  if (has_doubt(report, "stopped_early") || has_doubt(report, "missed_target"))
    sentences.emplace_back("The reference stopped before it had converged.");
  // The bias allows for the reference's noise, but a picture cannot.
  if (report["reference_error"] > 0.03) {
    sentences.push_back(
        fmt::format("The reference's own noise of {} counts towards FLIP, and towards what a viewer would see.",
                    percent(report["reference_error"])));
  }
  if (report.contains("worst_frame")) {
    sentences.push_back(fmt::format("That is for {}, the worst of {} by FLIP.",
                                    report["worst_frame"].get<std::string>(), report["over_time"]["frames"].size()));
    sentences.push_back(frames_sentence(report["over_time"]["frames"]));
  }
  if (report.value("frames_of_one_run", false))
    sentences.emplace_back(
        "The images are frames of one run, so they are judged as a sequence and not as independent runs.");
  if (report.value("scale_fitted", false)) {
    sentences.push_back(fmt::format("The test was first scaled by a fitted {:.4g}, which hides any even bias.",
                                    report["scale"].get<double>()));
  }
  if (!report["emission_bias"].is_null() && abs(report["emission_bias"].get<double>()) > 0.02)
    sentences.push_back(
        fmt::format("Emission, which these figures leave out, is {}.", too_much(report["emission_bias"])));
  return sentences;
}

}  // namespace lightproof::internal
