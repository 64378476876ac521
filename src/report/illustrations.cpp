#include "report/illustrations.h"

#include "report/data_uri.h"
#include "report/light_marks.h"
#include "report/page.h"

namespace lightproof::internal {
namespace {

// Returns null for an outcome without a picture.
Report shown_at(const Image& linear, double ev100, int most_pixels) {
  constexpr int kQuality = 90;
  if (linear.pixel_count() == 0) return {};
  const Image small = shrunk_for_a_page(linear, most_pixels);
  return jpeg_uri(to_display(small.size(), small.beauty(), ev100), kQuality);
}

Report outcome_pictures(const Study& study, double ev100) {
  constexpr size_t kMostPicturedAdvice = 4;
  const auto after = [&](const Advice& advice) { return shown_at(advice.after.picture, ev100, kPagePicturePixels); };
  Report advice = Report::array();
  for (const Advice& own : study.advice)
    advice.push_back(own.helps() && advice.size() < kMostPicturedAdvice ? after(own) : Report());
  return {{"before", shown_at(study.before_advice.picture, ev100, kPagePicturePixels)},
          {"advice", advice},
          {"fixes", study.fixes && study.fixes->is_accepted ? after(*study.fixes) : Report()}};
}

Report reel_report(const Reel& reel, double frames_per_second) {
  Report frames = Report::array();
  for (const Reel::Frame& frame : reel.frames) {
    frames.push_back({{"frame", frame.number},
                      {"game", data_uri("jpeg", frame.game)},
                      {"truth", frame.truth.empty() ? Report() : Report(data_uri("jpeg", frame.truth))}});
  }
  return {{"frames", frames}, {"fps", frames_per_second}, {"stride", reel.stride}, {"maps", reel_maps(reel)}};
}

}  // namespace

Report illustrate(const Experiment& experiment, const Study& study) {
  Report data = mark_lights(experiment, study);
  data["outcomes"] = outcome_pictures(study, experiment.ev100);
  if (const std::optional<Reel>& reel = study.pictured().reel)
    data["reel"] = reel_report(*reel, experiment.schedule.frames_per_second);
  return data;
}

Report shot_pictures(const Study& study, const Image& truth, double ev100) {
  constexpr int kThumbnailPixels = 480;
  return {{"truth", shown_at(truth, ev100, kThumbnailPixels)},
          {"before", shown_at(study.before_advice.picture, ev100, kThumbnailPixels)},
          {"after", study.fixes ? shown_at(study.fixes->after.picture, ev100, kThumbnailPixels) : Report()}};
}

}  // namespace lightproof::internal
