#include "report/calibration_report.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "io/images/image_file.h"
#include "report/caveats.h"
#include "report/color_map.h"
#include "report/data_uri.h"
#include "report/wording.h"

namespace lightproof::internal {
namespace {

// A map of blocks is too small for a JPEG to keep its edges.
std::string map_uri(const ColorScale& scale, Int2 size, std::span<const float> values) {
  return data_uri("png", encode_display_image(scale.paint(size, values), "png"));
}

const char* status_of(calibration::Finding finding) {
  constexpr std::array kNames{"fitted", "unchanged", "confounded", "too_weak", "no_effect"};
  return kNames.at(static_cast<size_t>(finding));
}

Report guess_report(const calibration::FittedGuess& guess, const char* status) {
  const Guess range = guess.info->guess.value_or(Guess());
  Report report{{"name", guess.info->name}, {"status", status}, {"default", guess.info->default_value}};
  report.update(to_report(guess.estimate));
  report.update({{"start", guess.start},
                 {"best_fit", guess.best_fit},
                 {"plausible", {{"low", range.low}, {"high", range.high}}},
                 {"confounded_with", Report::array()},
                 {"meaning", guess.info->help}});
  for (const SettingInfo* other : guess.confounded_with) report["confounded_with"].push_back(other->name);
  return report;
}

Report unexplained_report(const calibration::Unexplained& left) {
  return {{"brightness", left.brightness},
          {"brightness_by_chance", left.brightness_by_chance},
          {"grain", left.grain},
          {"grain_by_chance", left.grain_by_chance},
          {"misfit", left.misfit}};
}

// The misfit plays down a large difference in a few blocks, which a viewer would not.
const char* how_much_is_left(const calibration::Unexplained& left) {
  const auto brightness_exceeds = [&](double times_chance, double more) {
    return left.brightness > times_chance * left.brightness_by_chance + more;
  };
  if (left.misfit > 3 || brightness_exceeds(3, 0.05)) return "much";
  return left.misfit > 1.3 || brightness_exceeds(2, 0.01) ? "some" : "nothing";
}

std::vector<std::string> guesses_that_are(const Report& report, const char* status) {
  std::vector<std::string> names;
  for (const Report& guess : report["guesses"]) {
    if (guess["status"] == status) names.push_back(guess["name"]);
  }
  return names;
}

// Returns "NAME=VALUE" for each confounded guess that the search moved.
std::vector<std::string> undetermined_moves(const Report& report) {
  std::vector<std::string> moves;
  for (const Report& guess : report["guesses"]) {
    if (guess["status"] == "confounded" && guess["best_fit"] != guess["start"])
      moves.push_back(assignment(guess["name"].get<std::string>(), guess["best_fit"]));
  }
  return moves;
}

std::string calibration_verdict(const Report& report) {
  const size_t fitted = guesses_that_are(report, "fitted").size();
  const std::string moved = fmt::format("{} setting{}", fitted, fitted == 1 ? " was fitted" : "s were fitted");
  const std::string left = report["left_unexplained"];
  if (left != "nothing" && report["left_at_best_fit"] == "nothing")
    return "The model can match these captures, but they do not say which of several settings to change.";
  if (left == "much")
    return fitted == 0 ? "The model does not explain these captures." : moved + ", but much is still unexplained.";
  if (left == "some")
    return fitted == 0 ? "No setting was changed, and some difference is unexplained."
                       : moved + ", and some difference remains.";
  return fitted == 0 ? "The model already matches these captures, to within their noise."
                     : moved + ", and the model now matches the captures to within their noise.";
}

std::vector<std::string> calibration_findings(const Report& report) {
  // Other caveats are about a study's figures, which a calibration does not give.
  Report doubts = Report::object();
  for (const char* key : {"mismatch", "megalights_off"}) {
    if (report.contains(key)) doubts[key] = report[key];
  }
  std::vector<std::string> sentences = opening_caveats(doubts);
  const Report& after = report["unexplained"]["after"];
  const auto left_of = [&](const std::string& kind) {
    const Report& before = report["unexplained"]["before"];
    return fmt::format("{} differs by {}{}, where noise alone would leave {}", kind, percent(after[kind]),
                       before == after ? "" : fmt::format(" (before the fit, {})", percent(before[kind])),
                       percent(after[kind + "_by_chance"]));
  };
  sentences.push_back(
      fmt::format("On blocks that were held out of the fit, {}. Their {}.", left_of("brightness"), left_of("grain")));
  if (report["left_at_best_fit"] == "much") {
    sentences.emplace_back(
        "The search found no plausible values that close the gap. Check that the captures show this scene, with this "
        "method, exposure and settings. If they do, the engine does something that the model does not.");
  } else if (const std::vector<std::string> moves = undetermined_moves(report); !moves.empty()) {
    sentences.push_back(
        fmt::format("With {}, the misfit would be {:.2g} rather than {:.2g}, where noise leaves up to 1. The captures "
                    "cannot tell {} apart, so those are left as they were. "
                    "Hold all but one at values of your own to fit that one.",
                    fmt::join(moves, " and "), report["unexplained"]["best_fit"]["misfit"].get<double>(),
                    after["misfit"].get<double>(), fmt::join(guesses_that_are(report, "confounded"), " and ")));
  }
  for (const Report& guess : report["guesses"]) {
    const Report& range = guess["plausible"];
    const bool is_at_an_end = guess["value"] == range["low"] || guess["value"] == range["high"];
    if (guess["status"] == "fitted" && is_at_an_end && guess["low"] != guess["high"]) {
      sentences.push_back(fmt::format("{} is at the end of its plausible range, and may lie beyond it.",
                                      guess["name"].get<std::string>()));
    }
  }
  if (report["scale_fitted"]) {
    sentences.push_back(fmt::format("The captures were scaled by a fitted {:.4g}, which hides any even loss of light.",
                                    report["scale"].get<double>()));
  }
  return sentences;
}

std::string interval_of(const Report& guess) {
  return fmt::format("{:.10g} to {:.10g}", guess["low"].get<double>(), guess["high"].get<double>());
}

// No name of the user's goes in, since a line break in one would end its comment.
std::string calibrated_ini(const Report& report) {
  std::string text = fmt::format("; {}\n[ConsoleVariables]\n", report["verdict"].get<std::string>());
  for (const Report& guess : report["guesses"]) {
    const bool is_fitted = guess["status"] == "fitted";
    if (!is_fitted && guess["value"] == guess["default"]) continue;
    text += fmt::format("; {}\n{}\n",
                        is_fitted ? fmt::format("Fitted, within {}.", interval_of(guess))
                                  : "Carried over from the settings that were given.",
                        assignment(guess["name"].get<std::string>(), guess["value"]));
  }
  return text;
}

}  // namespace

void add_calibration(const calibration::Calibration& fit, const Configuration& settings, Report& report) {
  report["guesses"] = Report::array();
  for (const SettingInfo* info : settings.settings()) {
    if (!info->guess || !report["settings"].contains(info->name)) continue;
    const auto fitted = std::ranges::find(fit.guesses, info, &calibration::FittedGuess::info);
    const double value = settings[*info];
    report["guesses"].push_back(
        fitted != fit.guesses.end()
            ? guess_report(*fitted, status_of(fitted->finding))
            : guess_report({.info = info, .start = value, .estimate = {value, value, value}, .best_fit = value},
                           "held"));
  }
  report.update({{"block_side", fit.block_side_pixels},
                 {"model_runs", fit.model_runs},
                 {"unexplained",
                  {{"before", unexplained_report(fit.before)},
                   {"after", unexplained_report(fit.after)},
                   {"best_fit", unexplained_report(fit.best_fit)}}},
                 {"left_unexplained", how_much_is_left(fit.after)},
                 {"left_at_best_fit", how_much_is_left(fit.best_fit)}});
  report["verdict"] = calibration_verdict(report);
  report["findings"] = calibration_findings(report);
  report["ini"] = calibrated_ini(report);
}

std::vector<std::string> calibration_summary(const Report& report) {
  std::vector<std::string> lines{report["verdict"]};
  for (const Report& sentence : report["findings"]) lines.push_back(sentence);
  for (const Report& guess : report["guesses"]) {
    if (guess["status"] != "fitted" && guess["status"] != "unchanged") continue;
    lines.push_back(fmt::format("  {:<42} {:>9} {:<8.10g} ({})", guess["name"].get<std::string>(),
                                guess["status"].get<std::string>(), guess["value"].get<double>(), interval_of(guess)));
  }
  for (const auto& [status, label] : {std::pair("confounded", "Confounded with another"),
                                      {"too_weak", "Too weak to determine"},
                                      {"no_effect", "No effect in this scene"},
                                      {"held", "Held as given"}}) {
    std::vector<std::string> names = guesses_that_are(report, status);
    for (std::string& name : names) name.erase(0, name.find('.') + 1);
    if (!names.empty()) lines.push_back(fmt::format("{}: {}.", label, fmt::join(names, ", ")));
  }
  return lines;
}

Report calibration_pictures(const calibration::Calibration& fit, const calibration::CapturedLight& captured,
                            Int2 size) {
  const auto in_grey = [&](const std::vector<float>& luminance) {
    Image image(size);
    image.copy_layer(layer::kBeauty, {{luminance, luminance, luminance}});
    return image;
  };
  // The pictures are metered, since a scene that shows the thresholds is nearly black at its own exposure.
  const Image model = in_grey(fit.run_after);
  const double ev100 = meter_ev100(model);
  Image capture = in_grey(captured.luminance.front());
  apply_scale(capture, fit.further_scale);
  Report pictures{{"capture", jpeg_uri(to_display(size, capture.beauty(), ev100))},
                  {"model", jpeg_uri(to_display(size, model.beauty(), ev100))}};
  using calibration::Unexplained;
  for (const auto& [name, map] :
       {std::pair("brightness", &Unexplained::brightness_map), {"grain", &Unexplained::grain_map}}) {
    const ColorScale scale = ColorScale::diverging(fit.before.*map);
    std::vector<float> ramp(64);
    for (size_t i = 0; i < ramp.size(); ++i)
      ramp[i] = std::lerp(scale.low, scale.high, static_cast<float>(i) / static_cast<float>(ramp.size() - 1));
    pictures[name] = {{"limit", scale.high},
                      {"legend", map_uri(scale, {static_cast<int>(ramp.size()), 1}, ramp)},
                      {"before", map_uri(scale, fit.size_in_blocks, fit.before.*map)},
                      {"after", map_uri(scale, fit.size_in_blocks, fit.after.*map)}};
  }
  return pictures;
}

}  // namespace lightproof::internal
