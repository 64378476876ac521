#include "report/verdict.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "report/caveats.h"
#include "report/wording.h"

namespace lightproof::internal {
namespace {

bool is_sure(const Report& estimate) { return estimate["low"] > 0 || estimate["high"] < 0; }

std::vector<Report> largest_first(const Report& list, const std::function<double(const Report&)>& size) {
  std::vector<Report> sorted(list.begin(), list.end());
  std::ranges::stable_sort(sorted, std::greater(), size);
  return sorted;
}

double value_of(const Report& estimate) { return estimate["value"]; }

std::string energy_sentence(const Report& energy) {
  const double low = energy["low"];
  const double high = energy["high"];
  if (is_sure(energy))
    return fmt::format("{} overall (±{}).", too_much(value_of(energy)), percent(high - value_of(energy)));
  if (max(-low, high) < 0.1)
    return fmt::format("No bias in total light can be seen, to within {}.", percent(max(-low, high)));
  return fmt::format("These images cannot tell the bias in total light, which lies between {} and {}.",
                     signed_percent(low), signed_percent(high));
}

// Below a twentieth of a point, digits would be those of the runs' noise.
std::string coarse_percent(double share) { return fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0); }

// A total can be right while most pixels are wrong, so the first line gives both.
std::string headline(const Report& report) {
  std::vector<std::string> sentences = opening_caveats(report);
  sentences.push_back(energy_sentence(report["energy_bias"]));
  if (!report["typical_error"].is_null()) {
    sentences.push_back(fmt::format("The typical lit pixel is off by {}, and the worst twentieth by {} or more.",
                                    coarse_percent(report["typical_error"]),
                                    coarse_percent(report["typical_error_p95"])));
  }
  const double visible = report["visible_share"];
  sentences.push_back(visible == 0 ? "A viewer would see no error."
                                   : fmt::format("A viewer would see an error in {} of the image.", percent(visible)));
  return fmt::to_string(fmt::join(sentences, " "));
}

std::string pixel_sentence(const Report& report) {
  if (report["typical_error"].is_null()) return "";
  if (report["typical_noise"].is_null()) return "One image cannot tell bias from noise; give two or more runs.";
  const auto bias = [&](const std::string& key) {
    const Report& range = report[key + "_interval"];
    const bool is_hidden_by_noise = range["low"] == 0 && range["high"] > 0.005;
    return is_hidden_by_noise ? "under " + coarse_percent(range["high"]) : coarse_percent(report[key]);
  };
  return fmt::format(
      "The typical lit pixel has a bias of {} and noise of {}; for the worst twentieth they are {} and {}.",
      bias("typical_bias"), coarse_percent(report["typical_noise"]), bias("typical_bias_p95"),
      coarse_percent(report["typical_noise_p95"]));
}

std::string few_pixels_sentence(const Report& few) {
  if (few.is_null()) return "";
  const double part = few["energy_bias"];
  return fmt::format("The total rests on a few pixels: {} points are {} {} on {} of them, and the others are {}.",
                     points(part), part < 0 ? "lost in" : "added by",
                     few["blown_out"] ? "blown-out highlights" : "highlights", percent(few["share_of_pixels"]),
                     too_much(few["others_energy_bias"]));
}

// Returns a sentence such as "5.0 points are lost to A, 2.0 to B; 1.0 points are added by C."
std::string causes_sentence(const std::vector<Report>& entries) {
  std::vector<std::string> clauses;
  for (const auto& [sign, verb, word] : {std::tuple{-1, "lost", "to"}, {1, "added", "by"}}) {
    std::vector<std::string> parts;
    for (const Report& entry : entries) {
      if (sign * value_of(entry) <= 0) continue;
      parts.push_back(fmt::format("{}{} {} {}", points(value_of(entry)),
                                  parts.empty() ? fmt::format(" points are {}", verb) : "", word,
                                  entry["title"].get<std::string>()));
    }
    if (!parts.empty()) clauses.push_back(fmt::to_string(fmt::join(parts, ", ")));
  }
  return fmt::format("{}.", fmt::join(clauses, "; "));
}

// The named causes, the smaller ones and the doubtful ones add up to the whole of the energy bias.
std::string ledger_sentence(const Report& report) {
  const std::vector<Report> entries = largest_first(report["ledger"], [](const Report& e) { return abs(value_of(e)); });
  const double least = max(0.05 * max(abs(value_of(entries.front())), abs(value_of(report["energy_bias"]))), 5e-4);
  std::vector<Report> named;
  double smaller = 0;
  double doubtful = 0;
  for (const Report& entry : entries) {
    const double value = value_of(entry);
    if (abs(value) >= least && (!entry["on"] || !is_sure(entry))) {
      doubtful += value;
    } else if (abs(value) < least || named.size() == 4) {
      smaller += value;
    } else {
      named.push_back(entry);
    }
  }
  if (named.empty() && !is_sure(report["energy_bias"])) return "";
  std::vector<std::string> sentences;
  if (!named.empty()) sentences.push_back(causes_sentence(named));
  if (abs(smaller) >= 5e-4)
    sentences.push_back(fmt::format("Smaller causes {} {} points.", smaller < 0 ? "lose" : "add", points(smaller)));
  if (abs(doubtful) >= 5e-4) {
    sentences.push_back(fmt::format("{}{} points of {} could not be assigned to a cause with so few runs.",
                                    sentences.empty() ? "" : "The other ", points(doubtful),
                                    doubtful < 0 ? "loss" : "gain"));
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

// This names a cause that moves light without losing it, which the ledger's shares do not show.
std::string blur_sentence(const Report& report) {
  if (report["typical_bias_p95"].is_null() || report["typical_bias_p95"] < 0.05) return "";
  const auto size = [](const Report& entry) {
    return entry["on"] ? min(entry["unsigned_bounded"].get<double>(), entry["unsigned_low"].get<double>()) : 0;
  };
  const std::vector<Report> entries = largest_first(report["ledger"], size);
  const Report& most = entries.front();
  if (size(most) < std::max({0.02, 1.25 * size(entries[1]), 3 * abs(value_of(most))})) return "";
  return fmt::format("Pixel by pixel, the largest cause is {}.", most["title"].get<std::string>());
}

std::string some_names(const std::vector<Report>& lights, size_t count) {
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min<size_t>(lights.size(), 3); ++i)
    names.push_back(fmt::format("\"{}\"", lights[i]["name"].get<std::string>()));
  return fmt::format("{}{}", fmt::join(names, ", "),
                     count > names.size() ? fmt::format(" and {} more", count - names.size()) : "");
}

std::string lights_sentence(const Report& report) {
  if (report["typical_noise_p95"].is_null() || report["typical_noise_p95"] < 5e-3) return "";
  for (const Report& advice : report["advice"]) {
    const size_t count = advice["light_count"];
    if (advice["problem"] != "hidden_lights" || advice["noise_share"] < 0.15) continue;
    return fmt::format("{} hidden light{} ({}) cause{} {} of the noise.", count, count == 1 ? "" : "s",
                       some_names(advice["lights"], count), count == 1 ? "s" : "", percent(advice["noise_share"]));
  }
  std::vector<Report> noisiest =
      largest_first(report["lights"], [](const Report& l) { return l["noise_share"].get<double>(); });
  noisiest.resize(std::min<size_t>(noisiest.size(), 3));
  double share = 0;
  for (const Report& light : noisiest) share += light["noise_share"].get<double>();
  if (share < 0.1 || report["light_count"] <= 3) return "";
  return fmt::format("Of {} lights, the noisiest three ({}) cause {} of the noise.", report["light_count"].get<int>(),
                     some_names(noisiest, 3), percent(share));
}

// Describes how the advice changes the figures in `moved`. The worst twentieth is left to the page where the typical
// pixel has already said the same.
std::string effect_of(const Report& advice, const Report& moved) {
  const auto has = [&](const char* figure) { return std::ranges::count(moved, Report(figure)) > 0; };
  std::vector<std::string> changes;
  const auto add = [&](const char* figure, const char* name, const std::function<std::string(double)>& format) {
    const auto at = [&](const char* side) {
      return format(advice[side].contains(figure) ? advice[side][figure].get<double>()
                                                  : value_of(advice[side]["energy_bias"]));
    };
    if (has(figure)) changes.push_back(fmt::format("{} from {} to {}", name, at("before"), at("after")));
  };
  const auto plain = [](double x) { return fmt::format("{:.{}f}", x, x < 10 ? 2 : 0); };
  add("abs_energy_bias", "energy bias", signed_percent);
  add("visible_share", "the share with visible error", coarse_percent);
  add("typical_bias", "typical bias", coarse_percent);
  if (!has("typical_bias")) add("typical_bias_p95", "the worst twentieth's bias", coarse_percent);
  add("typical_noise", "typical noise", coarse_percent);
  if (!has("typical_noise")) add("typical_noise_p95", "the worst twentieth's noise", coarse_percent);
  add("rays", "rays", plain);
  add("lights_weighted", "lights weighed", plain);
  if (changes.empty()) add("flip", "FLIP", [](double x) { return fmt::format("{:.3f}", x); });
  return fmt::to_string(fmt::join(changes, ", "));
}

std::string what_it_does(const Report& advice) {
  const double change = advice["truth_change"].is_null() ? 0 : advice["truth_change"].get<double>();
  const std::string look = abs(change) < 0.01 ? ""
                                              : fmt::format(", and makes the true image {} {}", percent(change),
                                                            change < 0 ? "darker" : "brighter");
  const std::string price = effect_of(advice, advice["worse"]);
  const std::string where =
      advice.contains("shot") ? fmt::format("in \"{}\", ", advice["shot"].get<std::string>()) : "";
  return fmt::format("{}that takes {}{}{}{}.", where, effect_of(advice, advice["better"]),
                     price.empty() ? "" : "; but ", price, look);
}

// The sampling interval is for our model. This sentence says how far the engine may be from it.
std::string model_sentence(const Report& range) {
  if (range.is_null() || range["high"].get<double>() - range["low"].get<double>() < 0.005) return "";
  std::array<std::vector<std::string>, 2> by_whether_it_holds;
  for (const Report& finding : range["findings"]) {
    std::vector<std::string>& texts = by_whether_it_holds[finding["holds"] ? 1 : 0];
    if (texts.size() < 2) texts.push_back(finding["text"]);
  }
  const auto& [doubtful, sure] = by_whether_it_holds;
  std::string text = fmt::format(
      "The figures rest on guesses about the engine, over which the total runs from {} to {}; {} matters most.",
      signed_percent(range["low"]), signed_percent(range["high"]), range["guesses"][0]["setting"].get<std::string>());
  if (!sure.empty()) text += fmt::format(" Whatever the guesses, {}.", fmt::join(sure, ", and "));
  if (!doubtful.empty()) text += fmt::format(" It depends on them whether {}.", fmt::join(doubtful, ", and whether "));
  return text;
}

std::string time_sentence(const Report& over_time) {
  if (over_time["typical_flicker"].is_null()) return "";
  const std::string text =
      fmt::format("From frame to frame the typical pixel flickers by {}, and the worst twentieth by {}",
                  coarse_percent(over_time["typical_flicker"]), coarse_percent(over_time["typical_flicker_p95"]));
  Report slowest;
  for (const Report& change : over_time["changes"]) {
    if (change["first_frame"] > 0 && change["watched"] && change["frames_to_recover"].is_null())
      return fmt::format("{}. It is not seen to recover from the change at frame {}.", text,
                         change["last_frame"].get<int>());
    if (change["first_frame"] > 0 && change["frames_to_recover"] > slowest) slowest = change["frames_to_recover"];
  }
  return text + (slowest.is_null() ? "."
                                   : fmt::format(". It recovers from a change within {} frame{}.", slowest.get<int>(),
                                                 slowest == 1 ? "" : "s"));
}

// Returns the findings by topic. Each topic is a line in a terminal.
std::vector<std::vector<std::string>> findings_by_topic(const Report& report, size_t most_advice) {
  const bool is_study = report.contains("ledger");
  std::vector<std::vector<std::string>> topics{
      {headline(report)},
      later_caveats(report),
      {model_sentence(report.value("model_range", Report()))},
      {pixel_sentence(report), is_study ? blur_sentence(report) : ""},
      {is_study ? ledger_sentence(report) : "", few_pixels_sentence(report["few_pixels"])},
      {is_study ? lights_sentence(report) : "",
       report.contains("over_time") ? time_sentence(report["over_time"]) : ""}};
  for (const std::string& sentence : advice_sentences(report, most_advice)) topics.push_back({sentence});
  for (std::vector<std::string>& topic : topics) std::erase(topic, "");
  std::erase(topics, std::vector<std::string>());
  return topics;
}

}  // namespace

std::vector<std::string> advice_sentences(const Report& report, size_t most) {
  std::vector<std::string> sentences;
  std::string rejection;
  size_t helpful = 0;
  for (const Report& advice : report.value("advice", Report::array())) {
    const std::string title = advice["title"];
    if (advice["helps"] && ++helpful <= most) sentences.push_back(title + ": " + what_it_does(advice));
    if (advice["gain"] > 0 && !advice["darkens"].empty() && rejection.empty()) {
      rejection = fmt::format("\"{}\" is rejected, since it would take real light from \"{}\".", title,
                              fmt::join(advice["darkens"].get<std::vector<std::string>>(), "\", \""));
    }
  }
  if (!rejection.empty()) sentences.push_back(rejection);
  const Report fixes = report.value("fixes", Report());
  if (fixes.is_null()) return sentences;
  if (!fixes["accepted"]) sentences.emplace_back("On fresh seeds the advice did not hold, so the fixes leave it out.");
  if (fixes["helps"] && helpful > 1)
    sentences.push_back("All the fixes together, on fresh seeds: " + what_it_does(fixes));
  return sentences;
}

void add_verdict(Report& report) {
  std::vector<std::string> findings;
  for (const std::vector<std::string>& topic : findings_by_topic(report, 1))
    findings.insert(findings.end(), topic.begin(), topic.end());
  report["findings"] = findings;
  report["verdict"] = fmt::to_string(fmt::join(findings, " "));
}

std::vector<std::string> report_summary(const Report& report) {
  std::vector<std::string> lines;
  for (const std::vector<std::string>& topic : findings_by_topic(report, 2))
    lines.push_back(fmt::to_string(fmt::join(topic, " ")));
  const int runs = report["runs"];
  const Report single = report.value("single_run_metrics", Report());
  lines.push_back(
      fmt::format("  FLIP {:.4f}{} at {}x{}, over {} run{}", report["metrics"]["flip"].get<double>(),
                  single.is_null() ? "" : fmt::format(" ({:.4f} for one run)", single["flip"].get<double>()),
                  report["size"][0].get<int>(), report["size"][1].get<int>(), runs, runs == 1 ? "" : "s"));
  if (report.contains("ledger"))
    lines.back() += fmt::format("; {:.2f} rays a pixel, {:.{}f} ms a frame", report["rays"].get<double>(),
                                report["frame_ms"].get<double>(), report["frame_ms"] < 10 ? 2 : 0);
  return lines;
}

}  // namespace lightproof::internal
