#include "analysis/sampled_study.h"

#include <algorithm>

#include "analysis/sample_estimator.h"
#include "analysis/sampled_quantile.h"

namespace lightproof::internal {
namespace {

// Returns what a cause adds to each pixel's luminance.
std::vector<float> change_from(const LedgerEntry& entry, const Signal& truth) {
  return parallel_map(truth.value.size(),
                      [&](size_t i) { return entry.map.empty() ? 0 : entry.map[i] * sqrt(truth.error_scale(i)); });
}

// The overview gives the lights, since most of them reach no window. Each light's part in a cause follows that cause's
// correction, and is as doubtful as the overview was found to be, window by window.
void correct_lights(const LedgerEntry& coarse, double correction, double mismatch, std::vector<LightBlame>& lights) {
  double total = 0;
  for (const double part : coarse.by_light) total += abs(part);
  if (total == 0 || lights.empty()) return;
  for (size_t i = 0; i < lights.size(); ++i) {
    Estimate& lost = lights[i].energy_lost;
    const double margin = std::hypot(lost.high - lost.value, 2 * mismatch * coarse.by_light[i]);
    const double value = lost.value - correction * abs(coarse.by_light[i]) / total;
    lost = {value, value - margin, value + margin};
  }
}

void estimate_ledger(Truths truths, const Study& highlights, Study& study) {
  const SampleEstimator whole(*truths.sample);
  const Study& overview = *study.overview;
  LP_ASSERT(overview.ledger.entries.size() == study.ledger.entries.size());
  const std::array signals{Signal(truths.own->image), Signal(truths.sample->overview_truth.image),
                           Signal(truths.sample->highlights_truth.image)};
  const SampledPlane light{signals[0].value, signals[1].value, signals[2].value};
  SampledPlane unfiltered = light;
  study.lights = overview.lights;
  double unexplained = study.comparison.errors.energy_bias.value;
  for (size_t k = 0; k < study.ledger.entries.size(); ++k) {
    LedgerEntry& entry = study.ledger.entries[k];
    const LedgerEntry& coarse = overview.ledger.entries[k];
    const SampledPlane change{change_from(entry, signals[0]), change_from(coarse, signals[1]),
                              change_from(highlights.ledger.entries[k], signals[2])};
    for (const auto part : {&SampledPlane::windows, &SampledPlane::overview, &SampledPlane::highlights}) {
      if (!entry.cause.is_filter)
        std::ranges::transform(unfiltered.*part, change.*part, (unfiltered.*part).begin(), std::plus());
    }
    if (entry.map.empty()) continue;
    entry.share = whole.share(change, light, highlights.ledger.entries[k].share);
    unexplained -= entry.share.value;
    correct_lights(coarse, entry.share.value - coarse.share.value, whole.relative_mismatch(change), study.lights);
  }
  Estimate& residual = study.ledger.entries.back().share;
  residual = {residual.value + unexplained, residual.low + unexplained, residual.high + unexplained};
  if (study.ledger.before_denoising)
    study.ledger.before_denoising->energy_bias = whole.energy_bias(
        unfiltered, light, highlights.ledger.before_denoising.value_or(ErrorStatistics()).energy_bias);
}

Estimate widened(const Estimate& own, double margin) {
  return {own.value, max(own.value - std::hypot(own.value - own.low, margin), 0.0),
          own.value + std::hypot(own.high - own.value, margin)};
}

// These figures are not totals, so their intervals come from a jackknife that leaves out one column of windows at a
// time.
void add_rms_intervals(const Viewport& sample, const Signal& truth, const Signal& test, Comparison& comparison) {
  const auto figures_of = [](const ErrorStatistics& errors) {
    std::map<std::string, Estimate> figures;
    const auto exactly = [](double value) { return Estimate{value, value, value}; };
    figures["rel_error"] = exactly(errors.relative_error);
    for (const auto& [name, rms] :
         {std::pair{"rel_bias", errors.relative_bias}, {"rel_noise", errors.relative_noise}}) {
      if (rms) figures[name] = rms->interval.value_or(exactly(rms->value));
    }
    return figures;
  };
  std::map<std::string, std::vector<double>> replicates;
  for (int column = 0; column < Viewport::kWindowsAcross; ++column) {
    std::vector<uint32_t> others;
    for (uint32_t i = 0; i < truth.value.size(); ++i) {
      if (static_cast<int>(i % truth.size.x) / sample.window_size.x != column) others.push_back(i);
    }
    const Signal true_part = truth.part(others);
    if (true_part.mean <= 0) continue;
    const ErrorStatistics errors = measure_errors(true_part, test.part(others));
    for (const auto& [name, figure] : figures_of(errors)) replicates[name].push_back(figure.value);
  }
  for (const auto& [name, figure] : figures_of(comparison.errors)) {
    std::vector<double>& values = replicates[name];
    // A figure that rests on one column has no value without it, and is as doubtful as can be.
    values.resize(Viewport::kWindowsAcross);
    const double margin = uncertainty_of_mean(values).scaled(Viewport::kWindowsAcross - 1).around(0).high;
    comparison.sampling_intervals[name] = widened(figure, margin);
  }
}

void add_typical_intervals(const Viewport& sample, const Signal& truth, const Signal& test, Comparison& comparison) {
  const PixelErrors each = measure_pixels(truth, test);
  if (each.pixels.empty()) return;
  std::vector<int> windows(each.pixels.size());
  std::ranges::transform(each.pixels, windows.begin(), [&](int pixel) {
    return pixel / truth.size.x / kWindowSide * Viewport::kWindowsAcross + pixel % truth.size.x / kWindowSide;
  });
  std::vector<float> standard_errors = each.standard_error;
  for (const auto& [suffix, share] : {std::pair{std::string(), 0.5}, {"_p95", 0.95}}) {
    const auto interval_of = [&, share = share](const std::vector<float>& values) {
      return sampled_quantile(values, windows, static_cast<int>(sample.windows.size()), share);
    };
    comparison.sampling_intervals["typical_error" + suffix] = interval_of(each.error);
    if (test.variance.empty()) continue;
    comparison.sampling_intervals["typical_noise" + suffix] = interval_of(each.noise);
    const Estimate bias = interval_of(each.bias);
    const double standard_error = quantile(standard_errors, share);
    comparison.sampling_intervals["typical_bias" + suffix] = {bias.value, bias_range(bias.low, standard_error).low,
                                                              bias_range(bias.high, standard_error).high};
  }
}

}  // namespace

void estimate_whole_frame(Truths truths, const Study& highlights, Study& study) {
  const Sample& sample = *truths.sample;
  const SampleEstimator whole(sample);
  const Study& overview = *study.overview;
  Comparison& comparison = study.comparison;
  const auto energy_bias = [&](const Component& part) {
    return whole.energy_bias({part.values(study.simulation.image), part.values(overview.simulation.image),
                              part.values(highlights.simulation.image)},
                             {part.values(truths.own->image), part.values(sample.overview_truth.image),
                              part.values(sample.highlights_truth.image)},
                             highlights.comparison.errors.energy_bias);
  };
  comparison.errors.energy_bias = energy_bias(luminance_component());
  for (std::vector<Slice>* slices : {&comparison.channels, &comparison.lobes}) {
    for (Slice& slice : *slices) {
      if (slice.errors)
        slice.errors->energy_bias = energy_bias(*std::ranges::find(components(), slice.name, &Component::name));
    }
  }
  estimate_ledger(truths, highlights, study);
  const Signal truth(truths.own->image);
  const Signal test(study.simulation.image);
  add_rms_intervals(sample.windows, truth, test, comparison);
  add_typical_intervals(sample.windows, truth, test, comparison);

  const auto perceived = [&](const char* map) {
    return whole.perceived_mean({comparison.maps.channels().at(map), overview.comparison.maps.channels().at(map)});
  };
  comparison.visible_share = (comparison.sampling_intervals["visible_share"] = perceived(map_channel::kVisible)).value;
  const auto flip_in = [](std::vector<Metric>& metrics) -> double& {
    return std::ranges::find(metrics, "flip", &Metric::name)->value;
  };
  const Estimate flip = comparison.sampling_intervals["flip"] = perceived(map_channel::kFlip);
  // The mean of the runs has no map, so its figure moves as that of one run does.
  if (comparison.single_run_metrics.empty()) {
    flip_in(comparison.metrics) = flip.value;
  } else {
    flip_in(comparison.metrics) *=
        flip.value / max(std::exchange(flip_in(comparison.single_run_metrics), flip.value), 1e-9);
  }

  comparison.few_pixels = overview.comparison.few_pixels;
  comparison.few_pixels_are_blown_out = overview.comparison.few_pixels_are_blown_out;
  comparison.emitted_share = overview.comparison.emitted_share;
}

}  // namespace lightproof::internal
