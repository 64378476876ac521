#include "report/side_by_side.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "report/caveats.h"
#include "report/color_map.h"
#include "report/data_uri.h"
#include "report/wording.h"

namespace lightproof::internal {
namespace {

// Names the method with the least of a figure, and any that come too near it to be told apart.
std::string least_by(const Report& methods, const char* figure, double margin, const char* praise) {
  const auto of = [&](const Report& method) { return method[figure].get<double>(); };
  const Report& best = *std::ranges::min_element(methods, {}, of);
  std::vector<std::string> rivals;
  for (const Report& method : methods) {
    if (&method != &best && of(method) <= of(best) * (1 + margin)) rivals.push_back(method["label"]);
  }
  return fmt::format("{} is {}, with FLIP {:.3f} in {:.3g} ms{}.", best["label"].get<std::string>(), praise,
                     best["flip"].get<double>(), best["ms"].get<double>(),
                     rivals.empty() ? "" : fmt::format(", but not clearly ahead of {}", fmt::join(rivals, " or ")));
}

}  // namespace

void SideBySide::add(const std::string& label, const std::string& folder, const Report& report, const Study& study) {
  for (const char* key : {"format_version", "program_version", "size", "runs", "frames", "preset", "seed", "at",
                          "ev100", "device", "scene_hash", "command", "reference_error"})
    common_[key] = report[key];
  Report method{{"label", label},
                {"folder", folder},
                {"flip", report.value("single_run_metrics", report["metrics"])["flip"]},
                {"lights_weighted", report["per_pixel"]["lights_weighted"]},
                {"ms", report["frame_ms"]}};
  for (const char* key :
       {"method", "energy_bias", "visible_share", "typical_bias", "typical_bias_p95", "typical_noise",
        "typical_noise_p95", "rel_bias", "rel_noise", "rel_error", "rays", "ledger", "findings", "warnings"})
    method[key] = report[key];
  methods_.push_back(method);
  for (const std::vector<std::string>& sentences : {opening_caveats(report), later_caveats(report)}) {
    for (const std::string& sentence : sentences) {
      if (caveats_.find(sentence) == std::string::npos) caveats_ += sentence + ' ';
    }
  }

  const Image& image = study.pictured().simulation.image;
  ColorScale scale = ColorScale::sequential(study.pictured().comparison.maps.channel(map_channel::kFlip));
  scale.high = 1;
  pictures_.push_back(
      {{"image", jpeg_uri(to_display(image.size(), image.single_run(), ev100_))},
       {"flip", jpeg_uri(scale.paint(image.size(), study.pictured().comparison.maps.channel(map_channel::kFlip)))}});
}

Report SideBySide::report(const std::string& scene_name) const {
  Report report = common_;
  report.update({{"subject", fmt::format("{} with {} methods", scene_name, methods_.size())},
                 {"verdict", caveats_ + least_by(methods_, "flip", 0.03, "nearest the truth") + ' ' +
                                 least_by(methods_, "ms", 0.15, "fastest")},
                 {"warnings", Report::array()},
                 {"methods", methods_}});
  return report;
}

Report SideBySide::pictures() const {
  return {{"truth", jpeg_uri(to_display(truth_->size(), truth_->beauty(), ev100_))}, {"methods", pictures_}};
}

std::vector<std::string> side_by_side_summary(const Report& report) {
  size_t width = 0;
  for (const Report& method : report["methods"]) width = std::max(width, method["label"].get<std::string>().size());
  constexpr auto kRow = "  {:<{}} {:>12} {:>8} {:>13} {:>8} {:>7} {:>7} {:>9}";
  std::vector<std::string> lines{report["verdict"], fmt::format(kRow, "", width, "energy bias", "visible",
                                                                "typical bias", "noise", "FLIP", "rays", "ms")};
  for (const Report& method : report["methods"]) {
    const auto share = [&](const char* key) { return method[key].is_null() ? "" : percent(method[key]); };
    const auto number = [&](const char* key, int decimals) {
      return fmt::format("{:.{}f}", method[key].get<double>(), decimals);
    };
    lines.push_back(fmt::format(kRow, method["label"].get<std::string>(), width,
                                signed_percent(method["energy_bias"]["value"]), share("visible_share"),
                                share("typical_bias"), share("typical_noise"), number("flip", 4), number("rays", 2),
                                number("ms", 2)));
  }
  return lines;
}

}  // namespace lightproof::internal
